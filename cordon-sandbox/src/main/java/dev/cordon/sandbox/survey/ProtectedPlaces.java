package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.SystemPaths;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds what must stay read-only inside writable directories, because tools on the host run code from it later. */
final class ProtectedPlaces {
    private static final List<String> NAMES =
            List.of(".git", ".codex", ".agents", ".claude", ".mcp.json", ".vscode", ".aws");
    private static final List<String> IN_HOME = List.of(
            ".bashrc",
            ".bash_profile",
            ".bash_login",
            ".profile",
            ".zshenv",
            ".zprofile",
            ".zshrc",
            ".gitconfig",
            ".config/git",
            ".config/fish",
            ".config/autostart",
            ".config/systemd");
    private static final String REASON = "host tools run code from it";

    private final Policy policy;
    private final FileView files;
    private final Findings findings;
    private final GitPlaces git;
    private final Set<Path> protectedTargets = new HashSet<>();

    ProtectedPlaces(Policy policy, FileView files, Findings findings, Credentials credentials) {
        this.policy = policy;
        this.files = files;
        this.findings = findings;
        this.git = new GitPlaces(policy.user(), this::protect, this::protectConfiguration, credentials::inspect);
    }

    /** Returns the directories that it searched for repositories. */
    Set<Path> find() {
        Set<Path> searched = new HashSet<>();
        Set<Path> tops = writableTops();
        Set<Path> stops = new HashSet<>(tops);
        stops.add(SystemPaths.SYS);
        for (Rule rule : policy.paths().rules()) {
            if (rule.access() != Access.WRITE) {
                stops.add(rule.path());
            }
        }
        for (Path top : tops) {
            boolean inWorkspace = policy.workspaceRoots().stream().anyMatch(top::startsWith);
            if (inWorkspace && !policy.workspaceRoots().contains(top)) {
                // An output directory is no project's top, and should be as empty as it looks.
                NAMES.forEach(name -> protectIfPresent(top.resolve(name)));
            } else if (top.getParent() != null) {
                NAMES.forEach(name -> protect(top.resolve(name), REASON));
            }
            git.workTreesAround(top, files);
            if (inWorkspace) {
                findings.walkForRepositories(
                        top,
                        stops,
                        (directory, children) -> protectIfRepository(directory, children, directory.equals(top)));
                searched.add(top);
            }
        }
        Path home = findings.resolver.resolve(policy.user().home()).target();
        if (findings.aliases.andItself(home).stream()
                .anyMatch(path -> policy.paths().access(path) == Access.WRITE)) {
            // A placeholder for a missing one would change how the user's own shell starts.
            IN_HOME.forEach(name -> protectIfPresent(home.resolve(name)));
        }
        return searched;
    }

    /** The writable directories, but for those in which the user has opened a protected name. */
    private Set<Path> writableTops() {
        Set<Path> tops = new TreeSet<>(policy.workspaceRoots());
        for (Rule rule : policy.paths().rules()) {
            if (rule.access() == Access.WRITE && rule.rank() != Rank.CORDON && !reopensProtectedName(rule)) {
                tops.add(rule.path());
            }
        }
        tops.removeIf(top -> policy.paths().access(top) != Access.WRITE || files.kind(top) != FileKind.DIRECTORY);
        return tops;
    }

    private boolean reopensProtectedName(Rule rule) {
        Path path = rule.path();
        for (; path != null && !policy.workspaceRoots().contains(path); path = path.getParent()) {
            if (NAMES.contains(String.valueOf(path.getFileName()))) {
                return true;
            }
        }
        return false;
    }

    /** The walk goes on below a bare repository: three empty files make one, and could hide a real one. */
    private void protectIfRepository(Path directory, List<FileView.Child> children, boolean isTop) {
        int bareParts = 0;
        for (FileView.Child child : children) {
            switch (child.name()) {
                case ".git" -> {
                    if (!isTop && files.kind(directory.resolve(".git")) != FileKind.PLACEHOLDER_DIRECTORY) {
                        protectWorkTree(directory);
                    }
                }
                case "HEAD", "objects", "refs" -> bareParts++;
                default -> {}
            }
        }
        if (bareParts < 3) {
            return;
        }
        git.configuration(directory, directory);
        protect(isTop ? directory.resolve("config") : directory, "a bare repository");
    }

    private void protectWorkTree(Path top) {
        NAMES.forEach(name -> protectIfPresent(top.resolve(name)));
        git.workTree(top);
    }

    private void protectIfPresent(Path path) {
        if (files.kind(path).exists()) {
            protect(path, REASON);
        }
    }

    private void protectConfiguration(Path file) {
        findings.gitConfigurations.add(findings.add(Guard.protect(file, "git configuration")));
    }

    /** Protects a path, and what the links directly in it lead to: a hook is often a link to a script. */
    private void protect(Path path, String reason) {
        Path target = findings.add(Guard.protect(path, reason));
        if (!protectedTargets.add(target) || files.kind(target) != FileKind.DIRECTORY) {
            return;
        }
        for (FileView.Child child : files.list(target).orElse(List.of())) {
            if (child.kind() == FileKind.LINK) {
                Path link = target.resolve(NativeText.toPath(child.name()));
                if (!policy.workspace()
                        .startsWith(findings.resolver.resolve(link).target())) {
                    findings.add(Guard.protect(link, "the target of " + link));
                }
            }
        }
    }
}
