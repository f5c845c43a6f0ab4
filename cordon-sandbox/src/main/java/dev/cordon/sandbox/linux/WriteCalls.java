package dev.cordon.sandbox.linux;

import dev.cordon.policy.Access;
import dev.cordon.policy.Denial;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.sandbox.GitSettings;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.Repository;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Sees calls that change files. The mounts decide each one, so it is safe to let any through unread. This only adds: it
 * makes the changes that a commit needs, and notes what the mounts are about to refuse.
 */
final class WriteCalls implements AutoCloseable {
    /** Which calls are held back. Each takes longer for it, and a signal can interrupt it. */
    enum Watch {
        NONE,
        GIT_LOCKS,
        ALL
    }

    /** These refresh the index if they may, and do without. */
    private static final List<String> QUERIES = List.of("status", "diff", "describe");

    private final Policy policy;
    private final Consumer<Denial> refusals;
    private final List<Repository> repositories;
    private final List<Path> caches;
    private final Map<Repository, GitWrites> writable = new HashMap<>();

    WriteCalls(Survey survey, FileView files, Consumer<Denial> refusals) {
        this.policy = survey.policy();
        this.refusals = refusals;
        this.repositories = survey.repositories();
        this.caches = survey.caches();
        if (policy.writes().commits()) {
            repositories.forEach(
                    repository -> writable.put(repository, new GitWrites(repository, survey, files, refusals)));
        }
    }

    /** Git would stop at each conflict for want of a place to record it, and such records would steer later merges. */
    static Policy announcedIn(Policy policy) {
        if (!policy.writes().commits()) {
            return policy;
        }
        Map<String, String> variables = new HashMap<>(policy.environment());
        GitSettings.add(variables, "rerere.enabled", "false");
        return policy.withVariables(variables);
    }

    Watch watch() {
        return policy.writes().reported() || !writable.isEmpty()
                ? Watch.ALL
                : repositories.isEmpty() ? Watch.NONE : Watch.GIT_LOCKS;
    }

    long answer(Call call) {
        FileChange change;
        Path target;
        Path source;
        try {
            change = FileChange.of(call);
            if (!policy.writes().reported()
                    && !mayBeInRepository(change.target().path())) {
                return Attempt.PROCEED;
            }
            target = change.target().locate(call);
            source = change.kind() == FileChange.Kind.RENAME ? change.source().locate(call) : target;
        } catch (Refusal _) {
            // The kernel knows the right error.
            return Attempt.PROCEED;
        }
        return answer(
                call,
                change,
                source,
                target,
                policy.writes().reported() ? RefusedWrite::inMounts : (_, _, _, _) -> Optional.empty());
    }

    /** For a change that the path rules do not allow, or may not. */
    long answer(Call call, FileChange change, Path source, Path target, RefusedWrite.Finder finder) {
        Optional<Repository> repository =
                mayBeInRepository(change.target().path()) ? holder(call, target) : Optional.empty();
        if (repository.isPresent() && policy.paths().access(target) == Access.READ) {
            GitWrites writes = writable.get(repository.get());
            if (writes != null) {
                return writes.answer(call, change, source, target);
            }
            if (Stream.of(Fd.readText("/proc/" + call.thread + "/cmdline").split("\0", -1))
                    .noneMatch(QUERIES::contains)) {
                refusals.accept(new Denial(
                        "a change to the repository in " + repository.get().top(),
                        "To allow add, commit, branch and stash: --allow-git-commit"));
            }
        } else {
            finder.find(call, change, target, policy)
                    .map(denial -> forCache(target).orElse(denial))
                    .ifPresent(refusals);
            if (!source.equals(target)) {
                finder.find(call, change, source, policy).ifPresent(refusals);
            }
        }
        return Attempt.PROCEED;
    }

    /** A tool writes all over its cache, so a narrower grant would only lead to the next refusal. */
    private Optional<Denial> forCache(Path file) {
        return caches.stream()
                .filter(cache -> file.startsWith(cache)
                        && policy.paths().access(file) == Access.READ
                        && Files.isDirectory(cache))
                .reduce((_, inner) -> inner)
                .map(cache -> RefusedWrite.inCache(cache, ""));
    }

    /** Worktrees share files, and git works from the top of its own. */
    private Optional<Repository> holder(Call call, Path file) {
        List<Repository> holders =
                repositories.stream().filter(each -> each.holds(file)).toList();
        if (holders.size() < 2) {
            return holders.stream().findFirst();
        }
        Path current = CallerPaths.pathOf(CallerPaths.open(call, "."));
        return holders.stream()
                .max(Comparator.comparingInt(
                        each -> current.startsWith(each.top()) ? each.top().getNameCount() : 0));
    }

    /** Git names its files from the top of the working tree, or in full. Other paths are not worth following. */
    private boolean mayBeInRepository(String path) {
        return path.contains(".git/")
                || (path.startsWith("/")
                        && repositories.stream().anyMatch(each -> each.holds(NativeText.toPath(path))));
    }

    @Override
    public void close() {
        writable.values().forEach(GitWrites::close);
    }
}
