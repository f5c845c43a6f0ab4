package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.SystemPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds tokens in git's configuration, such as the one that a CI checkout leaves, and in {@link ToolCredentials}. Git stops at a configuration that it
 * may not read, so such a file is not denied: the command sees a copy without them.
 */
final class Credentials {
    private final Policy policy;
    private final FileView files;
    private final Findings findings;
    private final Map<Path, String> substitutes = new TreeMap<>();

    Credentials(Policy policy, FileView files, Findings findings) {
        this.policy = policy;
        this.files = files;
        this.findings = findings;
    }

    /** Looks at the repositories around the workspace and in the checkouts, but for the trees already searched. */
    void search(Set<Path> searched) {
        List<Path> checkouts = new ArrayList<>(policy.checkouts());
        checkouts.removeAll(searched);
        for (Rule rule : policy.paths().rules()) {
            // The search for protected places stops at these.
            if (rule.access() == Access.READ
                    && searched.stream().anyMatch(rule.path()::startsWith)
                    && files.kind(rule.path()) == FileKind.DIRECTORY) {
                checkouts.add(rule.path());
            }
        }
        boolean around = !policy.fullAccess() && !searched.contains(policy.workspace());
        if (checkouts.isEmpty() && !around) {
            return;
        }
        GitPlaces git = new GitPlaces(policy.user(), (_, _) -> {}, _ -> {}, this::inspect);
        git.workTreesAround(policy.workspace(), files);
        for (Path checkout : checkouts) {
            findings.walkForRepositories(checkout, searched, (directory, children) -> {
                if (children.stream().anyMatch(child -> child.name().equals(".git"))) {
                    git.workTree(directory);
                }
            });
        }
    }

    /** Windows and macOS cannot show a copy, and these tools do without a file that they may not read. */
    void searchToolSettings() {
        for (Path file : ToolCredentials.files(policy.user())) {
            ToolCredentials.scrubbed(file).ifPresent(text -> {
                if (!SystemPaths.LINUX) {
                    findings.add(new Guard(file, Access.DENY, false, "it holds a credential"));
                } else {
                    substitute(file, text);
                }
            });
        }
    }

    void inspect(Path file, GitConfig config) {
        config.withoutCredentials().ifPresent(text -> substitute(file, text));
    }

    private void substitute(Path file, String text) {
        Path target = findings.restricted(file);
        if (policy.paths().rules().stream().noneMatch(rule -> opens(rule, target))) {
            substitutes.put(target, text);
        }
    }

    /** Like a credential store, such a file opens only to a rule that names it, or its git directory. */
    private static boolean opens(Rule rule, Path file) {
        return rule.rank() != Rank.BUILT_IN
                && (rule.path().equals(file)
                        || (rule.access() == Access.WRITE
                                && rule.path().endsWith(".git")
                                && file.startsWith(rule.path())));
    }

    Map<Path, String> substitutes() {
        return Map.copyOf(substitutes);
    }
}
