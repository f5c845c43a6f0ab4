package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_FDCWD;
import static dev.cordon.sandbox.linux.Abi.AT_REMOVEDIR;
import static dev.cordon.sandbox.linux.Abi.LOCK_EX;
import static dev.cordon.sandbox.linux.Abi.LOCK_NB;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.O_RDONLY;
import static dev.cordon.sandbox.linux.Abi.RESOLVE_NO_SYMLINKS;
import static dev.cordon.sandbox.linux.Abi.S_IFDIR;
import static dev.cordon.sandbox.linux.Abi.S_IFREG;
import static dev.cordon.sandbox.linux.Abi.S_IRWXU;
import static dev.cordon.sandbox.linux.Errno.EEXIST;
import static dev.cordon.sandbox.linux.Errno.ENOENT;

import dev.cordon.policy.CordonException;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.SystemPaths;
import dev.cordon.sandbox.PrivateDirectory;
import dev.cordon.sandbox.RandomName;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * A run's private files on the host. They lie in {@code /dev/shm}, of which every sandbox has its own, so no profile
 * shows them by accident. A directory whose lock is free belongs to a killed run, and the next run clears it.
 */
public final class RunDirectory implements PrivateDirectory {
    /** Lists this run's placeholders. */
    private static final String JOURNAL = "placeholders";

    /** Lists its control groups. */
    private static final String GROUPS = "control-groups";

    private static final String ADOPTED = "adopted-";
    private static final int MAX_DEPTH = 256;
    private static final int ATTEMPTS = 100;

    private final Path path;
    private final Fd lock;

    private RunDirectory(Path path, Fd lock) {
        this.path = path;
        this.lock = lock;
    }

    /** The directory that holds all of this user's runs. */
    static Path base() {
        return SystemPaths.SHM.resolve("cordon-" + Integer.toUnsignedString(Privilege.currentUid()));
    }

    public static RunDirectory create() {
        Path base = base();
        // Another run may remove the empty base, or take a directory that is not locked yet for a killed run's.
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long made = PathCalls.makeDirectory(base, S_IRWXU);
            boolean shared = made == -EEXIST;
            Errno.check(shared ? 0 : made, "create " + base);
            Path path = base.resolve(RandomName.next());
            made = PathCalls.makeDirectory(path, S_IRWXU);
            requirePrivate(base);
            Fd lock = Fd.openDirectory(path);
            if (made == 0 && tryLock(lock) && Stat.of(path).isSameFile(Stat.of(lock))) {
                if (shared) {
                    clearKilledRuns(base);
                }
                return new RunDirectory(path, lock);
            }
            lock.close();
            Errno.check(made == -ENOENT ? 0 : made, "create " + path);
        }
        throw new CordonException("cannot keep a directory in " + base + ": another process keeps removing it.");
    }

    @Override
    public Path path() {
        return path;
    }

    /** Creates a file that only its owner can use, and only for reading. */
    Path write(String name, byte[] content) {
        Path file = path.resolve(name);
        try {
            Files.write(file, content);
            return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--------"));
        } catch (IOException e) {
            throw new CordonException("write " + file, e);
        }
    }

    Masks createMasks() {
        Masks masks = new Masks(path);
        try (Memory memory = new Memory()) {
            for (boolean denied : new boolean[] {true, false}) {
                Path file = denied ? masks.denied(false) : masks.empty(false);
                Path directory = denied ? masks.denied(true) : masks.empty(true);
                int mode = S_IFREG | (denied ? 0 : 0b110_100_100);
                long name = memory.string(NativeText.of(file));
                Errno.check(Native.syscall(Syscall.MKNODAT, AT_FDCWD, name, mode, 0), "create " + file);
                Errno.check(PathCalls.makeDirectory(directory, denied ? 0 : S_IRWXU), "create " + directory);
            }
        }
        return masks;
    }

    /** Notes where placeholders are about to be made, for the run that clears up if this one is killed. */
    void journal(Set<Path> placeholders) {
        writeList(JOURNAL, placeholders);
    }

    /** Notes control groups that are about to be made. They are removed with this directory. */
    void journalGroups(List<Path> groups) {
        writeList(GROUPS, groups);
    }

    /** Notes a file outside this directory that is to be removed with it, for as long as it is the same file. */
    void adopt(Path file, String lifeId) {
        PathCalls.link(NativeText.of(file), path.resolve(adoptedName(file, lifeId)));
    }

    void disown(Path file, String lifeId) {
        PathCalls.remove(path.resolve(adoptedName(file, lifeId)), 0);
    }

    /** One file may have several names. */
    private static String adoptedName(Path file, String lifeId) {
        return ADOPTED + lifeId + "-" + Integer.toHexString(NativeText.of(file).hashCode());
    }

    private void writeList(String name, Collection<Path> paths) {
        write(name, NativeText.join(paths.stream().map(NativeText::of).toList()));
    }

    private static List<Path> readList(Fd run, String name) {
        try (Fd list = run.openBelow(name, O_RDONLY, 0)) {
            return NativeText.split(list.readAll()).stream()
                    .map(NativeText::toPath)
                    .toList();
        }
    }

    private static void clear(Path run, Fd lock) {
        readList(lock, GROUPS).forEach(group -> PathCalls.remove(group, AT_REMOVEDIR));
        for (FileView.Child child : HostFiles.list(lock)) {
            if (child.kind() == FileKind.LINK && child.name().startsWith(ADOPTED)) {
                Path file = new HostFiles().readLink(run.resolve(child.name()));
                if (child.name().equals(adoptedName(file, Stat.of(file).lifeId()))) {
                    deleteTree(file);
                }
            }
        }
        deleteTree(run);
    }

    private static void requirePrivate(Path base) {
        Stat stat = Stat.of(base);
        boolean own = stat.owner() == Privilege.currentUid() && stat.is(S_IFDIR) && (stat.mode() & 0b111_111) == 0;
        if (stat.error() != -ENOENT && !own) {
            throw new CordonException(base + " is not a directory that belongs to you alone. Have it removed.");
        }
    }

    private static void clearKilledRuns(Path base) {
        for (FileView.Child child : new HostFiles().list(base).orElse(List.of())) {
            Path run = base.resolve(child.name());
            try (Fd lock = Fd.openDirectory(run)) {
                if (tryLock(lock)) {
                    Placeholders.clear(readList(lock, JOURNAL));
                    clear(run, lock);
                }
            }
        }
    }

    private static boolean tryLock(Fd directory) {
        return directory.isOpen() && Native.syscall(Syscall.FLOCK, directory.number(), LOCK_EX | LOCK_NB) == 0;
    }

    /** Deletes a tree that a sandbox may have written: no link is followed, and no mode stands in the way. */
    public static void deleteTree(Path root) {
        delete(Fd.CWD, NativeText.of(root), 0);
    }

    private static void delete(Fd parent, String name, int depth) {
        try (Memory memory = new Memory()) {
            long text = memory.string(name);
            if (Native.syscall(Syscall.UNLINKAT, parent.number(), text, 0) == 0
                    || Native.syscall(Syscall.UNLINKAT, parent.number(), text, AT_REMOVEDIR) == 0
                    || depth > MAX_DEPTH) {
                return;
            }
            try (Fd found = parent.openBelow(name, O_PATH | Native.ARCHITECTURE.oDirectory, RESOLVE_NO_SYMLINKS)) {
                Native.syscall(Syscall.FCHMODAT, AT_FDCWD, memory.string(found.procPath()), S_IRWXU);
                try (Fd directory = found.openBelow(".", O_RDONLY, 0)) {
                    if (directory.isOpen()) {
                        HostFiles.list(directory).forEach(child -> delete(directory, child.name(), depth + 1));
                    }
                }
            }
            Native.syscall(Syscall.UNLINKAT, parent.number(), text, AT_REMOVEDIR);
        }
    }

    @Override
    public void close() {
        try (lock) {
            clear(path, lock);
            PathCalls.remove(base(), AT_REMOVEDIR);
        }
    }
}
