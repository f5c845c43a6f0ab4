package dev.cordon.sandbox.linux;

import dev.cordon.policy.Access;
import dev.cordon.policy.Ancestry;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.sandbox.survey.Aliases;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the kernel itself lets the command read and execute. Landlock cannot leave a path out of a tree, so a directory above a
 * hidden path is not granted, and its other entries are. The supervisor opens the rest of what the policy allows.
 */
final class Floor {
    final Set<Path> grants = new TreeSet<>();

    /**
     * Writable trees that only single files, substituted or denied, keep from being granted. A program that is built there can run only if the
     * kernel may read the whole tree. So it may, and then no open that could read a file goes on to it. That leaves {@code execve}, which
     * takes no file without an execute bit. A denied directory gets no such treatment, since it may hold programs, nor a
     * missing path, which may become one.
     */
    final Set<Path> programTrees = new TreeSet<>();

    /** The directories among them that the command cannot replace. */
    private final Set<Path> lasting = new HashSet<>();

    /**
     * @param substituted files that must not be read as they are
     * @param isPlainFile whether a path is a regular file with no execute bit
     */
    Floor(
            Policy policy,
            PathRules rules,
            Set<Path> substituted,
            FileView files,
            Aliases aliases,
            Predicate<Path> isPlainFile) {
        Set<Path> partlyHidden = new HashSet<>();
        Set<Path> inert = new HashSet<>();
        Set<Path> others = new HashSet<>();
        Stream.concat(
                        rules.namedPaths().stream()
                                .filter(path -> !rules.access(path).showsHost()),
                        substituted.stream())
                .forEach(path -> {
                    if (isPlainFile.test(path)) {
                        inert.add(path);
                    } else {
                        others.add(path);
                    }
                });
        addAllAbove(others, aliases, partlyHidden);
        inert.forEach(file -> writableTreeOf(file, rules, partlyHidden).ifPresent(programTrees::add));
        addAllAbove(inert, aliases, partlyHidden);
        Set<Path> candidates = rules.namedPaths();
        Map<Path, List<FileView.Child>> blind = BlindDirectories.above(candidates, policy, rules, files);
        candidates.removeIf(path -> !files.kind(path).exists() || files.kind(path) == FileKind.LINK);
        for (Path directory : partlyHidden) {
            if (rules.access(directory).showsHost()) {
                files.list(directory).orElse(blind.getOrDefault(directory, List.of())).stream()
                        .filter(child -> child.kind() != FileKind.LINK)
                        .forEach(child -> candidates.add(directory.resolve(NativeText.toPath(child.name()))));
            }
        }
        for (Path path : candidates) {
            if (!partlyHidden.contains(path) && rules.access(path).showsHost() && !covers(path)) {
                grants.add(path);
                Path parent = path.getParent();
                // A rule belongs to a file and not to its name, and the host too may replace a single file.
                if (files.kind(path) == FileKind.DIRECTORY
                        && (parent == null || rules.access(parent) != Access.WRITE)) {
                    lasting.add(path);
                }
            }
        }
    }

    /** A grant belongs to a directory and not to its name, so one for an alias would open all that lies below the other name too. */
    private static void addAllAbove(Set<Path> hidden, Aliases aliases, Set<Path> partlyHidden) {
        Set<Path> above = new HashSet<>();
        hidden.forEach(path -> Ancestry.addWithParents(path, above));
        above.forEach(path -> aliases.andItself(path).forEach(alias -> Ancestry.addWithParents(alias, partlyHidden)));
    }

    /** The highest writable directory above a file in which nothing hidden could be run. */
    private static Optional<Path> writableTreeOf(Path file, PathRules rules, Set<Path> partlyDenied) {
        return Stream.iterate(file.getParent(), at -> at != null && !partlyDenied.contains(at), Path::getParent)
                .filter(at -> rules.access(at) == Access.WRITE)
                .reduce((_, higher) -> higher);
    }

    /** Whether an open may go on to the kernel, whatever its path has become by then. */
    boolean decides(boolean readsFile) {
        return !readsFile || programTrees.isEmpty();
    }

    /** Whether the kernel should let the command read a real path by itself. */
    boolean covers(Path path) {
        for (Path at = path; at != null; at = at.getParent()) {
            if (lasting.contains(at)) {
                return true;
            }
        }
        return false;
    }
}
