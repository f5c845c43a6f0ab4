package dev.cordon.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.Limits;
import dev.cordon.policy.Openings;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.User;
import dev.cordon.policy.Writes;
import dev.cordon.sandbox.linux.Mount.Kind;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.MissingPaths;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Plans for a made-up host: directories {@code a} and {@code b} three deep, each with a file {@code f}. */
class MountPlannerTest {
    private static final Masks MASKS = new Masks(Path.of("/run"));
    private static final List<Path> ALL_FILES = filesBelow(Path.of("/"));

    private static final FileView HOST = new FileView() {
        @Override
        public FileKind kind(Path path) {
            if (path.toString().matches("/|(/[ab]){1,3}")) {
                return FileKind.DIRECTORY;
            }
            return ALL_FILES.contains(path) ? FileKind.FILE : FileKind.MISSING;
        }

        @Override
        public boolean isBlind(Path path) {
            return false;
        }

        @Override
        public Path readLink(Path link) {
            throw new AssertionError("this host has no links");
        }

        @Override
        public Optional<List<Child>> list(Path directory) {
            return Optional.of(Stream.of("a", "b", "f")
                    .map(name -> new Child(name, kind(directory.resolve(name))))
                    .filter(child -> child.kind().exists())
                    .toList());
        }
    };

    private static List<Path> filesBelow(Path directory) {
        List<Path> files = new ArrayList<>(List.of(directory.resolve("f")));
        if (directory.getNameCount() < 3) {
            files.addAll(filesBelow(directory.resolve("a")));
            files.addAll(filesBelow(directory.resolve("b")));
        }
        return files;
    }

    @Provide
    Arbitrary<PathRules> rules() {
        Arbitrary<Path> paths = Arbitraries.of(ALL_FILES)
                .flatMap(file -> Arbitraries.of(file, file.getParent(), Path.of("/a"), Path.of("/")));
        Arbitrary<List<Rule>> rules = Combinators.combine(paths, Arbitraries.of(Access.READ, Access.WRITE, Access.DENY))
                .as((path, access) -> new Rule(path, access, Rank.PROFILE, "test"))
                .list()
                .ofMaxSize(8);
        Arbitrary<List<Guard>> guards =
                paths.map(path -> Guard.protect(path, "test")).list().ofMaxSize(3);
        return Combinators.combine(rules, guards).as((some, others) -> new PathRules(some, List.of(), others));
    }

    private static List<Mount> plan(PathRules rules) {
        User user = new User(Path.of("/a"), Path.of("/b"), Map.of());
        Policy policy = new Policy(
                "test",
                user,
                List.of(user.directory()),
                List.of(),
                rules,
                false,
                Openings.NONE,
                false,
                Map.of(),
                Writes.DEFAULT,
                Limits.NONE);
        return new MountPlanner(
                        new Survey(policy, List.of(), List.of(), Set.of(), Map.of(), List.of(), List.of(), Set.of()),
                        rules,
                        HOST,
                        MASKS,
                        Map.of())
                .plan(List.of(), false)
                .early();
    }

    /** What the kernel makes of the steps: the last mount at or above a path decides. */
    private static Access effect(List<Mount> steps, Path path) {
        Access access = Access.DENY;
        for (Mount step : steps) {
            if (path.startsWith(step.path()) && step.kind() != Kind.FREEZE) {
                boolean reads = (step.kind() == Kind.READ || step.kind() == Kind.READ_IF_PRESENT)
                        && step.source().equals(step.path());
                access = step.kind() == Kind.WRITE ? Access.WRITE : reads ? Access.READ : Access.DENY;
            }
        }
        return access;
    }

    @Property(seed = "1", tries = 2000)
    void theMountsGiveEveryFileWhatThePolicyDecides(@ForAll("rules") PathRules rules) {
        List<Mount> steps = plan(rules);
        assertThat(ALL_FILES)
                .allSatisfy(
                        file -> assertThat(effect(steps, file)).as("%s", file).isEqualTo(rules.access(file)));
    }

    @Property(seed = "2", tries = 2000)
    void noWritableDirectoryAboveARestrictedFileCanBeMoved(@ForAll("rules") PathRules rules) {
        Set<Path> mountPoints = plan(rules).stream()
                .map(step -> MountPlan.unstaged(step.path()))
                .collect(Collectors.toSet());
        for (Path file : ALL_FILES) {
            for (Path at = file; at.getParent() != null && rules.access(file) != Access.WRITE; at = at.getParent()) {
                if (rules.access(at.getParent()) == Access.WRITE) {
                    assertThat(mountPoints).contains(at);
                }
            }
        }
    }

    @Test
    void onlyAMissingPathThatTheCommandCouldCreateGetsAPlaceholder() {
        Rule deny = new Rule(Path.of("/a/x/y"), Access.DENY, Rank.FLAG, "test");
        PathRules rules = new PathRules(
                List.of(new Rule(Path.of("/a"), Access.WRITE, Rank.FLAG, "test"), deny, deny.at(Path.of("/b/x"))),
                List.of(),
                List.of());
        assertThat(new MissingPaths(rules, HOST).placeholders).containsExactly(Path.of("/a/x"));
    }
}
