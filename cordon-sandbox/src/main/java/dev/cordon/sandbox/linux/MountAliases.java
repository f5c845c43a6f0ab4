package dev.cordon.sandbox.linux;

import dev.cordon.sandbox.survey.Aliases;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;

/**
 * Finds aliases in the mount table. The table only suggests them, since it also lists covered mounts, and gives each export of
 * one NFS server the same device and root. So the files themselves are compared.
 */
final class MountAliases implements Aliases {
    private final Map<Path, List<HostMount>> byPoint = new HashMap<>();

    /** For each device, the mount points of each of its directories. */
    private final Map<String, Map<Path, List<Path>>> points = new HashMap<>();

    private final Set<String> mountedAgain = new HashSet<>();
    private final BiPredicate<Path, Path> isSameFile;

    private MountAliases(BiPredicate<Path, Path> isSameFile) {
        this.isSameFile = isSameFile;
    }

    static Aliases in(List<HostMount> mounts) {
        Map<Path, Stat> seen = new ConcurrentHashMap<>();
        return in(mounts, (one, other) -> isOrWouldBeSameFile(one, other, seen));
    }

    static Aliases in(List<HostMount> mounts, BiPredicate<Path, Path> isSameFile) {
        MountAliases aliases = new MountAliases(isSameFile);
        mounts.forEach(aliases::add);
        return aliases;
    }

    private void add(HostMount mount) {
        if (points.containsKey(mount.device())) {
            mountedAgain.add(mount.device());
        }
        byPoint.computeIfAbsent(mount.point(), _ -> new ArrayList<>()).add(mount);
        points.computeIfAbsent(mount.device(), _ -> new HashMap<>())
                .computeIfAbsent(mount.root(), _ -> new ArrayList<>())
                .add(mount.point());
    }

    @Override
    public Set<Path> of(Path real) {
        Set<Path> found = new TreeSet<>();
        for (Path point = real; point != null; point = point.getParent()) {
            for (HostMount mount : byPoint.getOrDefault(point, List.of())) {
                if (mountedAgain.contains(mount.device())) {
                    addPathsOf(mount.device(), mount.root().resolve(point.relativize(real)), found);
                }
            }
        }
        found.removeIf(alias -> alias.equals(real) || !isSameFile.test(real, alias));
        return found;
    }

    private void addPathsOf(String device, Path onDevice, Set<Path> found) {
        Map<Path, List<Path>> mounted = points.getOrDefault(device, Map.of());
        for (Path root = onDevice; root != null; root = root.getParent()) {
            for (Path point : mounted.getOrDefault(root, List.of())) {
                found.add(point.resolve(root.relativize(onDevice)));
            }
        }
    }

    private static boolean isOrWouldBeSameFile(Path one, Path other, Map<Path, Stat> seen) {
        Stat stat = seen.computeIfAbsent(one, Stat::of);
        if (stat.error() == 0) {
            return stat.isSameFile(seen.computeIfAbsent(other, Stat::of));
        }
        Path above = one.getParent();
        Path otherAbove = other.getParent();
        return above != null && otherAbove != null && isOrWouldBeSameFile(above, otherAbove, seen);
    }
}
