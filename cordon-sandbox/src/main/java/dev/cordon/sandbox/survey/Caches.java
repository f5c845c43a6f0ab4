package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.User;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The places where build tools keep what they download. The command reads the host's, and its writes there last for the
 * run only.
 */
final class Caches {
    /** The last two count if their parent cannot be used. */
    private static final List<String> IN_CACHE_HOME = List.of("", "pip", "go-build");

    private static final List<String> VARIABLES =
            List.of("GOCACHE", "GOMODCACHE", "PIP_CACHE_DIR", "NPM_CONFIG_CACHE", "npm_config_cache");

    private static final Pattern MAVEN_SETTING =
            Pattern.compile("(?s)<!--.*?-->|<localRepository>\\s*+([^<]+?)\\s*</localRepository>");
    private static final Pattern NPM_SETTING =
            Pattern.compile("(?m)^[ \\t]*+cache[ \\t]*+=[ \\t]*+\"?([^\"\\r\\n]*[^\"\\s])");

    private Caches() {}

    /** The real paths of those that the policy shows for reading. Some may not exist, and some lie in others. */
    static List<Path> find(Policy policy, List<Path> mavenRepositories, FileView files, Findings findings) {
        Set<Path> named = new HashSet<>();
        policy.paths().rules().stream()
                .filter(rule -> rule.rank() != Rank.BUILT_IN)
                .forEach(rule -> named.add(rule.path()));
        Set<Path> caches = new TreeSet<>();
        for (Path place : places(policy.user(), mavenRepositories)) {
            Path cache = findings.granted(place);
            FileKind kind = files.kind(cache);
            if ((kind == FileKind.DIRECTORY || kind == FileKind.MISSING)
                    && policy.paths().access(cache) == Access.READ
                    && !policy.user().home().startsWith(cache)
                    && !named.contains(cache)) {
                caches.add(cache);
            }
        }
        return List.copyOf(caches);
    }

    /** A daemon builds for whoever can read its registry, so the command gets neither the host's nor a later one. */
    static List<Rule> daemonRegistries(Policy policy, FileView files, Findings findings) {
        User user = policy.user();
        Set<Path> registries = new LinkedHashSet<>();
        for (Path home : user.homes()) {
            registries.add(gradleHome(user, home).resolve("daemon"));
            Stream.of(".m2/mvnd", ".kotlin/daemon", ".local/share/kotlin/daemon")
                    .map(home::resolve)
                    .forEach(registries::add);
        }
        return registries.stream()
                .map(findings::restricted)
                .filter(path -> policy.paths().access(path).showsHost())
                .map(path -> new Rule(
                        path,
                        files.kind(path) == FileKind.DIRECTORY ? Access.PRIVATE : Access.DENY,
                        Rank.BUILT_IN,
                        "a build daemon's registry"))
                .toList();
    }

    /** Git looks for its repository no further up than the file system reaches, and a layer is another one. */
    static List<Rule> checkoutsIn(List<Path> caches, Policy policy, FileView files) {
        return GitPlaces.topsAround(policy.workspace(), files).stream()
                .filter(top -> caches.stream().anyMatch(top::startsWith)
                        && policy.paths().access(top) == Access.READ)
                .map(top -> new Rule(top, Access.READ, Rank.BUILT_IN, "the workspace's repository"))
                .toList();
    }

    /** Maven 3.10 makes lock files even to read its cache, and fails where it cannot. The user's own arguments come later, and win. */
    static Policy withMavenLocksInMemory(
            Policy policy, List<Path> mavenRepositories, FileView files, Findings findings) {
        boolean readOnly = mavenRepositories.stream()
                .map(repository -> findings.resolver.resolve(repository).target())
                .anyMatch(repository -> files.kind(repository) == FileKind.DIRECTORY
                        && policy.paths().access(repository) == Access.READ);
        String arguments = "-Daether.syncContext.named.factory=rwlock-local "
                + policy.environment().getOrDefault("MAVEN_ARGS", "");
        return readOnly ? policy.withVariables(Map.of("MAVEN_ARGS", arguments.strip())) : policy;
    }

    static Path gradleHome(User user, Path home) {
        return user.pathVariable("GRADLE_USER_HOME").orElse(home.resolve(".gradle"));
    }

    static Path cargoHome(User user) {
        return user.pathVariable("CARGO_HOME").orElse(user.home().resolve(".cargo"));
    }

    private static List<Path> places(User user, List<Path> mavenRepositories) {
        Path home = user.home();
        Path cacheHome = user.pathVariable("XDG_CACHE_HOME").orElse(home.resolve(".cache"));
        String goPath = user.environment().getOrDefault("GOPATH", "").replaceFirst("(?s):.*", "");
        List<Path> places = new ArrayList<>(List.of(
                home.resolve(".npm"),
                cargoHome(user).resolve("registry"),
                cargoHome(user).resolve("git"),
                user.path(goPath.isEmpty() ? "~/go" : goPath).resolve("pkg")));
        IN_CACHE_HOME.forEach(name -> places.add(cacheHome.resolve(name)));
        VARIABLES.forEach(name -> user.pathVariable(name).ifPresent(places::add));
        places.addAll(configured(home, ".npmrc", NPM_SETTING));
        // A JVM takes the account's home, and Maven's and Gradle's wrapper scripts take HOME.
        for (Path each : user.homes()) {
            places.addAll(List.of(each.resolve(".m2/wrapper"), gradleHome(user, each)));
        }
        places.addAll(mavenRepositories);
        return places;
    }

    static List<Path> mavenRepositories(User user) {
        List<Path> repositories = new ArrayList<>();
        for (Path home : user.homes()) {
            repositories.add(home.resolve(".m2/repository"));
            repositories.addAll(configured(home, ".m2/settings.xml", MAVEN_SETTING));
        }
        return repositories;
    }

    private static List<Path> configured(Path home, String file, Pattern setting) {
        return setting.matcher(ToolCredentials.read(home.resolve(file)))
                .results()
                .map(match -> match.group(1))
                .filter(Objects::nonNull)
                .map(path -> home.resolve(
                        NativeText.toPath(path.replaceFirst("^(~|\\$\\{(user\\.home|(env\\.)?HOME)})/+", ""))))
                .toList();
    }
}
