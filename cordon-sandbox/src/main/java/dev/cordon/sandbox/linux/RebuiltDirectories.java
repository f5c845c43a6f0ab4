package dev.cordon.sandbox.linux;

import static java.util.Objects.requireNonNull;

import dev.cordon.policy.Access;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.LinkResolver;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Chooses the read-only directories that the sandbox gets as a copy of their listing.
 *
 * <p>A mask goes away when the host replaces the file under it, as tools do when they renew a token, and a file that
 * does not exist yet cannot be masked at all. In a rebuilt directory neither change shows.
 */
final class RebuiltDirectories {
    /** Each name is a mount, and bubblewrap's time grows with the square of their number. */
    static final int MAX_NAMES = 256;

    private RebuiltDirectories() {}

    /**
     * The directories, with their listings. Those that hold a denied file come first within the limit. A missing cache needs one
     * to stand in, and nothing in an existing one is rebuilt, since its layer gives the same protection.
     */
    static Map<Path, List<FileView.Child>> choose(Survey survey, PathRules rules, FileView files, Set<Path> caches) {
        Path home =
                new LinkResolver(files).resolve(survey.policy().user().home()).target();
        Set<Path> homes = survey.aliases().andItself(home);
        Set<Path> holdingFiles = new TreeSet<>();
        Set<Path> awaitingFiles = new TreeSet<>();
        for (Rule rule : rules.rules()) {
            Path parent = rule.path().getParent();
            if (rule.access() != Access.DENY || parent == null) {
                continue;
            }
            FileKind kind = files.kind(rule.path());
            if (kind == FileKind.FILE) {
                holdingFiles.add(parent);
            } else if (kind == FileKind.MISSING) {
                parent = holder(parent, files);
                // The built-in stores name system and spare home directories too, which are not worth the time.
                if (rule.rank() != Rank.BUILT_IN || homes.stream().anyMatch(parent::startsWith)) {
                    awaitingFiles.add(parent);
                }
            }
        }
        Set<Path> candidates = new LinkedHashSet<>(holdingFiles);
        candidates.addAll(awaitingFiles);
        caches.stream()
                .filter(cache -> files.kind(cache) == FileKind.MISSING)
                .map(cache -> holder(cache, files))
                .filter(holder -> holder.getParent() != null)
                .forEach(candidates::add);
        candidates.removeIf(directory -> caches.stream().anyMatch(directory::startsWith));
        Map<Path, List<FileView.Child>> chosen = new HashMap<>();
        int names = 0;
        for (Path directory : candidates) {
            if (names < MAX_NAMES
                    && rules.access(directory) == Access.READ
                    && files.kind(directory) == FileKind.DIRECTORY) {
                Optional<List<FileView.Child>> children = files.list(directory);
                if (children.isPresent() && names + children.get().size() <= MAX_NAMES) {
                    chosen.put(directory, children.get());
                    names += children.get().size();
                }
            }
        }
        return chosen;
    }

    /** The nearest path, from this one upwards, that exists. */
    static Path holder(Path path, FileView files) {
        return files.kind(path).exists() ? path : holder(requireNonNull(path.getParent()), files);
    }
}
