package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.O_PATH;

import dev.cordon.policy.Access;
import dev.cordon.policy.Decision;
import dev.cordon.policy.Denial;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.ShellWords;
import dev.cordon.sandbox.survey.FileKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells whether the sandbox will refuse a change that would have worked outside, and what would allow it. */
final class RefusedWrite {
    private RefusedWrite() {}

    interface Finder {
        Optional<Denial> find(Call call, FileChange change, Path named, Policy policy);
    }

    static Optional<Denial> inMounts(Call call, FileChange change, Path named, Policy policy) {
        return find(call, change, named, policy, Stat::isReadOnlyMount);
    }

    static Optional<Denial> byRules(Call call, FileChange change, Path named, Policy policy) {
        return find(
                call, change, named, policy, file -> policy.paths().access(CallerPaths.pathOf(file)) != Access.WRITE);
    }

    /** @param why it has no layer, for the end of the description */
    static Denial inCache(Path cache, String why) {
        return new Denial(
                "any write to the cache " + cache + why,
                "To let the command change the real one: --write " + ShellWords.quote(cache));
    }

    private static Optional<Denial> find(
            Call call, FileChange change, Path named, Policy policy, Predicate<Fd> isReadOnly) {
        Fd root = call.keep(Fd.open("/proc/" + call.thread + "/root", O_PATH));
        Path parent = named.resolve("..").normalize();
        boolean inPlace = List.of(FileChange.Kind.OPEN, FileChange.Kind.CHANGE_MODE, FileChange.Kind.TOUCH)
                .contains(change.kind());
        try (Fd file = root.openInRoot(
                        NativeText.of(named), O_PATH | (inPlace ? 0 : Native.ARCHITECTURE.oNofollow), 0);
                Fd directory = root.openInRoot(NativeText.of(parent), O_PATH, 0)) {
            Fd changed = file.isOpen() ? file : directory;
            if (!changed.isOpen() || !isReadOnly.test(changed) || change.isFutile(file.isOpen())) {
                return Optional.empty();
            }
            Path path = file.isOpen() ? CallerPaths.pathOf(file) : named;
            boolean isPlaceholder = Stat.of(path).kind().isPlaceholder();
            boolean exists = file.isOpen() && !isPlaceholder;
            if (policy.paths().access(path) == Access.PRIVATE
                    || Stat.of(path).kind() == FileKind.SPECIAL
                    || !Files.isWritable(exists && inPlace ? path : parent)) {
                return Optional.empty();
            }
            // A grant for the directory would be too wide, or would not open a protected name.
            boolean createFirst = !exists
                    && (isPlaceholder
                            || change.kind() == FileChange.Kind.MAKE_DIRECTORY
                            || policy.user().home().startsWith(parent));
            boolean itself = createFirst || (exists && (inPlace || !isReadOnly.test(directory)));
            return Optional.of(denial(itself ? path : parent, !itself, createFirst, policy));
        }
    }

    private static Denial denial(Path grant, boolean within, boolean createFirst, Policy policy) {
        Decision granted = policy.paths()
                .with(List.of(new Rule(grant, Access.WRITE, Rank.FLAG, "")), List.of())
                .decide(grant);
        return new Denial(
                (within ? "a write in " : "a write to ") + grant,
                granted.access() != Access.WRITE
                        ? "No option allows it: " + granted.reason()
                        : "To allow it" + (createFirst ? ", create it first" : "") + ": --write "
                                + ShellWords.quote(grant));
    }
}
