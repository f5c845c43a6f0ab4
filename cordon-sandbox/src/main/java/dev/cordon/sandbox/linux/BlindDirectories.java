package dev.cordon.sandbox.linux;

import static java.util.Objects.requireNonNull;

import dev.cordon.policy.NativeText;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.sandbox.survey.FileView;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the directories above a mount that may be entered but not listed, such as another account's home. Bubblewrap
 * opens each directory on its way, so it cannot mount below one. The sandbox gets a copy of it instead, with the names
 * that are known: those on the way to a path in the policy or in a variable.
 */
final class BlindDirectories {
    private BlindDirectories() {}

    /** Each such directory, with its known names. */
    static Map<Path, List<FileView.Child>> above(Set<Path> named, Policy policy, PathRules rules, FileView files) {
        Set<Path> asked = new HashSet<>();
        Map<Path, Set<FileView.Child>> blind = new HashMap<>();
        for (Path path : named) {
            for (Path above = path.getParent(); above != null && asked.add(above); above = above.getParent()) {
                if (files.isBlind(above) && rules.access(above).showsHost()) {
                    blind.put(above, new HashSet<>());
                }
            }
        }
        if (blind.isEmpty()) {
            return Map.of();
        }
        Set<Path> known = new HashSet<>(named);
        for (String value : policy.environment().values()) {
            Stream.of(value.split(":", -1))
                    .filter(entry -> entry.startsWith("/"))
                    .forEach(entry -> known.add(NativeText.toPath(entry).normalize()));
        }
        for (Path path : known) {
            for (Path at = path; at.getParent() != null; at = at.getParent()) {
                Set<FileView.Child> children = blind.get(at.getParent());
                if (children != null) {
                    children.add(new FileView.Child(NativeText.of(requireNonNull(at.getFileName())), files.kind(at)));
                }
            }
        }
        Map<Path, List<FileView.Child>> listings = new HashMap<>();
        blind.forEach((directory, children) -> listings.put(directory, List.copyOf(children)));
        return Map.copyOf(listings);
    }
}
