package dev.cordon.sandbox.linux;

import static java.util.Objects.requireNonNull;

import dev.cordon.policy.Access;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Rule;
import dev.cordon.policy.SystemPaths;
import dev.cordon.sandbox.linux.Mount.Kind;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.Link;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns a surveyed policy into mounts. It only asks questions of the host, so it runs on any {@link FileView}. */
final class MountPlanner {
    /** Past this many masks, a second process that mounts them is quicker than bubblewrap. */
    private static final int MAX_EARLY_LEAVES = 200;

    private final Survey survey;
    private final PathRules rules;
    private final FileView files;
    private final Masks masks;
    private final Map<Path, Path> substitutes;
    private final Map<Path, List<FileView.Child>> rebuilt;
    private final Set<Path> blind;
    private final Set<Path> caches = new TreeSet<>();

    /** Parents sort before their children. */
    private final TreeMap<Path, Mount> mounts = new TreeMap<>();

    /**
     * @param rules the survey's rules, with the guards for {@link MissingPaths}
     * @param substitutes the file to show in place of each of these
     */
    MountPlanner(Survey survey, PathRules rules, FileView files, Masks masks, Map<Path, Path> substitutes) {
        this.substitutes = substitutes;
        this.survey = survey;
        this.rules = rules;
        this.files = files;
        this.masks = masks;
        Set<Path> named = rules.namedPaths();
        named.addAll(substitutes.keySet());
        survey.grantLinks().forEach(link -> named.add(link.path()));
        Map<Path, List<FileView.Child>> blindListings = BlindDirectories.above(named, survey.policy(), rules, files);
        this.blind = blindListings.keySet();
        survey.caches().stream()
                .filter(cache -> rules.access(cache) == Access.READ && !blind.contains(cache))
                .sorted()
                .forEach(cache -> {
                    if (caches.stream().noneMatch(cache::startsWith)) {
                        caches.add(cache);
                    }
                });
        this.rebuilt = new HashMap<>(RebuiltDirectories.choose(survey, rules, files, caches));
        rebuilt.putAll(blindListings);
    }

    /**
     * @param extras mounts that are no matter of policy, such as the terminal
     * @param root whether the command runs as root, and so owns the host's devices and {@code /proc}
     */
    MountPlan plan(List<Mount> extras, boolean root) {
        placeMounts();
        List<Path> pins = pins();
        Map<Path, Mount> leaves = leaves();
        boolean beyondBwrap = pins.stream()
                .anyMatch(pin ->
                        files.kind(pin) == FileKind.LINK || blind.stream().anyMatch(pin::startsWith));
        boolean deferred = beyondBwrap || leaves.size() + pins.size() > MAX_EARLY_LEAVES;

        List<Mount> early = new ArrayList<>();
        List<Mount> late = new ArrayList<>();
        for (Mount mount : mounts.values()) {
            if (deferred && leaves.containsKey(mount.path())) {
                late.add(new Mount(Kind.READ, mount.path(), MountPlan.staged(mount.source())));
            } else {
                early.add(mount);
            }
        }
        early.addAll(extras);
        List<MountPlan.Layer> layers = layers(early);
        if (!layers.isEmpty()) {
            early.add(Mount.of(Kind.PRIVATE, MountPlan.LAYERS));
            early.add(new Mount(Kind.READ, MountPlan.BLANK, masks.empty(true)));
            late.addFirst(new Mount(Kind.READ, MountPlan.LAYERS, MountPlan.BLANK));
        }
        early.add(new Mount(Kind.READ, Path.of("/proc/1/mem"), masks.denied(false)));
        early.add(new Mount(Kind.READ, Path.of("/proc/1/task/1/mem"), masks.denied(false)));
        if (deferred || !pins.isEmpty()) {
            early.add(new Mount(Kind.READ, MountPlan.staged(SystemPaths.ROOT), SystemPaths.ROOT));
            pin(pins, deferred, deferred ? late : early);
        }
        for (Mount mount : mounts.values()) {
            if (mount.kind() == Kind.SKELETON || mount.kind() == Kind.BLIND_SKELETON) {
                early.add(Mount.of(Kind.FREEZE, mount.path()));
            }
        }
        if (root) {
            // An owner needs no capability to change a mode, and these files are the host's own.
            early.add(Mount.of(Kind.FREEZE, SystemPaths.PROC));
            SystemPaths.STANDARD_DEVICES.forEach(device -> late.add(Mount.of(Kind.FREEZE, device)));
        }
        return new MountPlan(early, layers, late);
    }

    private List<MountPlan.Layer> layers(List<Mount> early) {
        List<MountPlan.Layer> layers = new ArrayList<>();
        for (Path cache : caches) {
            if (is(mounts.get(cache), Kind.CACHE)) {
                Set<Path> absent = new TreeSet<>();
                rules.rules().stream()
                        .filter(rule ->
                                rule.access() == Access.DENY && rule.path().startsWith(cache))
                        .map(Rule::path)
                        .filter(path -> files.kind(path) == FileKind.MISSING && liesDirectlyOn(cache, path))
                        .map(path -> path.subpath(
                                cache.getNameCount(),
                                RebuiltDirectories.holder(path, files).getNameCount() + 1))
                        .filter(first ->
                                files.kind(cache.resolve(first).resolve("..").normalize()) == FileKind.DIRECTORY)
                        .forEach(absent::add);
                List<Mount> covered = early.stream()
                        .filter(mount -> mount.path().startsWith(cache) && liesDirectlyOn(cache, mount.path()))
                        .toList();
                layers.add(new MountPlan.Layer(cache, covered, absent));
            }
        }
        return layers;
    }

    private void placeMounts() {
        Set<Path> named = rules.namedPaths();
        named.addAll(rebuilt.keySet());
        // Through a layer, a socket is another file.
        survey.policy().openings().sockets().stream()
                .filter(socket -> caches.stream().anyMatch(socket::startsWith))
                .forEach(named::add);
        Set<Path> all = new TreeSet<>(named);
        all.addAll(caches);
        rebuilt.forEach((directory, children) -> children.forEach(child -> {
            all.add(directory.resolve(NativeText.toPath(child.name())));
        }));
        all.forEach(path -> place(path, named.contains(path)));
        for (Link link : survey.grantLinks()) {
            if (!showsHost(enclosing(link.path())) && !link.path().startsWith(SystemPaths.DEV)) {
                mounts.put(link.path(), new Mount(Kind.SYMLINK, link.path(), link.text()));
            }
        }
        substitutes.forEach((path, substitute) -> {
            if (rules.access(path).showsHost()) {
                mounts.put(path, new Mount(Kind.READ, path, substitute));
            }
        });
        Set<Path> occupied = parentsOfMounts();
        mounts.replaceAll((path, mount) -> mount.kind() == Kind.BLIND_SKELETON && !occupied.contains(path)
                ? new Mount(Kind.READ, path, masks.denied(true))
                : mount);
    }

    private void place(Path path, boolean named) {
        Access access = rules.access(path);
        Mount outer = enclosing(path);
        if (access == Access.PRIVATE) {
            if (rules.access(requireNonNull(path.getParent())) != Access.PRIVATE) {
                put(
                        path.equals(SystemPaths.DEV)
                                ? Kind.DEV
                                : path.equals(SystemPaths.PROC) ? Kind.PROC : Kind.PRIVATE,
                        path);
            }
            return;
        }
        FileKind kind = files.kind(path);
        boolean listed = rebuilt.containsKey(path.getParent());
        if (caches.contains(path) && kind == FileKind.DIRECTORY) {
            put(Kind.CACHE, path);
        } else if (caches.contains(path)
                && kind == FileKind.MISSING
                && rebuilt.containsKey(RebuiltDirectories.holder(path, files))) {
            put(Kind.PRIVATE, path);
        }
        if (mounts.containsKey(path) || !kind.exists() || (listed && kind.isPlaceholder())) {
            return;
        }
        if (kind == FileKind.LINK) {
            if (listed) {
                mounts.put(path, new Mount(Kind.SYMLINK, path, files.readLink(path)));
            }
        } else if (rebuilt.containsKey(path) || (outer == null && access == Access.DENY)) {
            put(Kind.SKELETON, path);
        } else if (access == Access.DENY) {
            if (listed || showsHost(outer)) {
                Mount mask = new Mount(Kind.READ, path, masks.denied(false));
                mounts.put(path, kind.isDirectory() ? Mount.of(Kind.BLIND_SKELETON, path) : mask);
            }
        } else if (!showsHost(outer)
                || is(outer, Kind.CACHE)
                || access != rules.access(requireNonNull(outer).path())) {
            show(path, kind, access, named);
        }
    }

    private void show(Path path, FileKind kind, Access access, boolean named) {
        if (access == Access.WRITE) {
            put(path.startsWith(SystemPaths.DEV) && !path.startsWith(SystemPaths.SHM) ? Kind.DEVICE : Kind.WRITE, path);
        } else if (kind == FileKind.PLACEHOLDER) {
            // A listing still says "socket", which git ignores, while tools that copy the tree find a plain file.
            mounts.put(path, new Mount(Kind.READ, path, masks.empty(false)));
        } else {
            put(named ? Kind.READ : Kind.READ_IF_PRESENT, path);
        }
    }

    /**
     * The writable directories above a mount, and the writable links to restricted paths, deepest first. Moving one
     * aside would let the command put something of its own at the restricted path.
     */
    private List<Path> pins() {
        TreeSet<Path> pins = new TreeSet<>(parentsOfMounts());
        for (Path link : survey.restrictionLinks()) {
            for (Path at = link; at != null; at = at.getParent()) {
                pins.add(at);
            }
        }
        pins.removeIf(path -> mounts.containsKey(path) || !is(enclosing(path), Kind.WRITE));
        return List.copyOf(pins.descendingSet());
    }

    /**
     * The kernel refuses to move a mount point of any mount in the namespace. Pinning in the covered view of the host
     * therefore leaves no mount boundary where the command works, and renames across that directory still succeed.
     */
    private void pin(List<Path> pins, boolean late, List<Mount> steps) {
        for (Path pin : pins) {
            Path filler = MountPlan.staged(masks.empty(files.kind(pin).isDirectory()));
            steps.add(new Mount(Kind.PIN, MountPlan.staged(pin), filler));
        }
        steps.add(
                new Mount(Kind.READ, MountPlan.STAGE, late ? MountPlan.staged(masks.empty(true)) : masks.empty(true)));
    }

    /** The restrictions that can be applied in place after all else. */
    private Map<Path, Mount> leaves() {
        Set<Path> occupied = parentsOfMounts();
        Map<Path, Mount> leaves = new HashMap<>();
        mounts.forEach((path, mount) -> {
            if (mount.kind() == Kind.READ && !occupied.contains(path) && showsHost(enclosing(path))) {
                leaves.put(path, mount);
            }
        });
        return leaves;
    }

    private Set<Path> parentsOfMounts() {
        Set<Path> parents = new HashSet<>();
        for (Path path : mounts.keySet()) {
            Path above = path.getParent();
            while (above != null && parents.add(above)) {
                above = above.getParent();
            }
        }
        return parents;
    }

    private boolean liesDirectlyOn(Path mountPoint, Path path) {
        Mount outer = enclosing(path);
        return outer != null && outer.path().equals(mountPoint);
    }

    private @Nullable Mount enclosing(Path path) {
        for (Path above = path.getParent(); above != null; above = above.getParent()) {
            Mount mount = mounts.get(above);
            if (mount != null) {
                return mount;
            }
        }
        return null;
    }

    private static boolean showsHost(@Nullable Mount mount) {
        return is(mount, Kind.READ)
                || is(mount, Kind.READ_IF_PRESENT)
                || is(mount, Kind.CACHE)
                || is(mount, Kind.WRITE)
                || is(mount, Kind.DEVICE);
    }

    private static boolean is(@Nullable Mount mount, Kind kind) {
        return mount != null && mount.kind() == kind;
    }

    private void put(Kind kind, Path path) {
        mounts.put(path, Mount.of(kind, path));
    }
}
