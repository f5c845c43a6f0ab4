package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_FDCWD;
import static dev.cordon.sandbox.linux.Abi.F_SETFL;
import static dev.cordon.sandbox.linux.Abi.O_ACCMODE;
import static dev.cordon.sandbox.linux.Abi.O_CREAT;
import static dev.cordon.sandbox.linux.Abi.O_EXCL;
import static dev.cordon.sandbox.linux.Abi.O_NOCTTY;
import static dev.cordon.sandbox.linux.Abi.O_NONBLOCK;
import static dev.cordon.sandbox.linux.Abi.O_RDONLY;
import static dev.cordon.sandbox.linux.Abi.O_RDWR;
import static dev.cordon.sandbox.linux.Abi.O_TRUNC;
import static dev.cordon.sandbox.linux.Abi.O_WRONLY;
import static dev.cordon.sandbox.linux.Abi.POLLIN;
import static dev.cordon.sandbox.linux.Abi.RESOLVE_NO_SYMLINKS;
import static dev.cordon.sandbox.linux.Abi.S_IFCHR;
import static dev.cordon.sandbox.linux.Abi.S_IFDIR;
import static dev.cordon.sandbox.linux.Abi.S_IFIFO;
import static dev.cordon.sandbox.linux.Abi.S_IFLNK;
import static dev.cordon.sandbox.linux.Abi.S_IFREG;
import static dev.cordon.sandbox.linux.Abi.TIOCGPTN;
import static dev.cordon.sandbox.linux.Errno.EACCES;
import static dev.cordon.sandbox.linux.Errno.EEXIST;
import static dev.cordon.sandbox.linux.Errno.EISDIR;
import static dev.cordon.sandbox.linux.Errno.ELOOP;
import static dev.cordon.sandbox.linux.Errno.ENOENT;
import static dev.cordon.sandbox.linux.Errno.ENXIO;

import dev.cordon.policy.NativeText;
import dev.cordon.policy.SystemPaths;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Opens what the policy allows and the {@link Floor} does not. The file that was judged is the one that is opened, by its
 * descriptor. Any other call goes on to the kernel, where Landlock decides, or fails if the floor must not.
 */
final class OpenCalls {
    private static final Set<Path> MULTIPLEXERS = Set.of(Path.of("/dev/ptmx"), Path.of("/dev/pts/ptmx"));

    /** Unlike {@code open}, {@code openat2} refuses flags that it does not know. */
    private static final int OPEN_FLAGS = 0x1FFFC3;

    private static final int SPLICE_F_NONBLOCK = 2;
    private static final int MAX_LINKS = 40;
    private static final int PIPE_POLL_MILLIS = 2;

    private final Reach reach;
    private final CallerView view;
    private final Floor floor;
    private final Substitutes substitutes;
    private final FileBroker broker;

    OpenCalls(Reach reach, CallerView view, Floor floor, Substitutes substitutes, FileBroker broker) {
        this.reach = reach;
        this.view = view;
        this.floor = floor;
        this.substitutes = substitutes;
        this.broker = broker;
    }

    Attempt open(Call call, FileChange change) {
        if (isPlainlyOnTheFloor(change)) {
            return Attempt.of(Attempt.PROCEED);
        }

        try {
            return open(call, change, change.target(), MAX_LINKS);
        } catch (Refusal refusal) {
            return refusal.errno == ENOENT ? decline(change, ENOENT) : Attempt.of(-refusal.errno);
        }
    }

    /** Most opens read a file by its real path. Nothing rests on this look, since the kernel judges the call again. */
    private boolean isPlainlyOnTheFloor(FileChange change) {
        String path = change.target().path();
        return accessMode(change) == O_RDONLY
                && !change.has(O_CREAT | O_TRUNC)
                && kernelDecides(change)
                && !path.contains("/..")
                && floor.covers(NativeText.toPath(path))
                && CallerView.lookPlainly(path) != -ELOOP;
    }

    private Attempt decline(FileChange change, int errno) {
        // Before Linux 6.2, Landlock lets a file that is opened for reading be emptied.
        boolean empties = accessMode(change) == O_RDONLY && change.has(O_TRUNC);
        return Attempt.of(!empties && kernelDecides(change) ? Attempt.PROCEED : -errno);
    }

    private boolean kernelDecides(FileChange change) {
        return floor.decides(accessMode(change) != O_WRONLY && !change.has(Native.ARCHITECTURE.oDirectory));
    }

    private Attempt open(Call call, FileChange change, FileChange.Name name, int linksLeft) {
        boolean exclusive = change.has(O_CREAT) && change.has(O_EXCL);
        CallerView.Found found;
        try {
            found = view.find(call, name, !exclusive && !change.has(Native.ARCHITECTURE.oNofollow));
        } catch (Refusal refusal) {
            boolean creates = refusal.errno == ENOENT
                    && change.has(O_CREAT)
                    && !name.path().isEmpty()
                    && !name.path().endsWith("/");
            return creates ? create(call, change, name, linksLeft) : decline(change, refusal.errno);
        }
        return exclusive ? Attempt.of(-EEXIST) : openExisting(call, change, found);
    }

    private Attempt create(Call call, FileChange change, FileChange.Name name, int linksLeft) {
        Path path = name.locate(call);
        if (path.startsWith(SystemPaths.PROC)) {
            // Nothing is made there, and the links there are Cordon's own.
            return decline(change, ENOENT);
        }
        if (Stat.of(path).is(S_IFLNK)) {
            // It leads nowhere yet, and its target is what is made.
            Path target = path.resolveSibling(new HostFiles().readLink(path));
            return linksLeft == 0
                    ? Attempt.of(-ELOOP)
                    : open(call, change, new FileChange.Name(AT_FDCWD, NativeText.of(target)), linksLeft - 1);
        }
        if (!reach.mayMove(path)) {
            return refused(call, change, path);
        }
        Fd made = Fd.CWD.openBelow(
                NativeText.of(path),
                passed(change) | O_CREAT | O_EXCL,
                broker.mode(call, change.mode()),
                RESOLVE_NO_SYMLINKS);
        if (made.number() == -EEXIST && !change.has(O_EXCL) && linksLeft > 0) {
            return open(call, change, name, linksLeft - 1);
        }
        broker.made(call, call.keep(made), path, change.mode());
        long given = handOver(call, change, made);
        if (given < 0 && given != Attempt.ANSWERED) {
            // The caller will ask again.
            broker.unmake(path);
        }
        return Attempt.of(given);
    }

    private Attempt openExisting(Call call, FileChange change, CallerView.Found found) {
        Path path = found.path();
        boolean writes = accessMode(change) != O_RDONLY || change.has(O_TRUNC);
        if (kernelDecides(change) && (!path.isAbsolute() || (!writes && floor.covers(path)))) {
            return decline(change, EACCES);
        }
        Stat stat = Stat.of(found.file());
        if (stat.is(S_IFLNK)) {
            return decline(change, ELOOP);
        }
        if (!path.isAbsolute()) {
            // A pipe, whose open never waits.
            return reopen(call, change, found.file());
        }
        if (stat.is(S_IFCHR) && MULTIPLEXERS.contains(path)) {
            return Attempt.of(call.answerOpen(newTerminal(call, change, found.file()), change.flags()));
        }
        if (Reach.hasLostItsName(found, stat)) {
            boolean allowed = reach.mayReopen(path, writes) || (stat.is(S_IFREG) && gives(found.file(), change));
            return allowed ? openJudged(call, change, found.file(), stat) : decline(change, EACCES);
        }
        if (writes ? reach.mayWrite(path) : reach.mayRead(path)) {
            return substitutes.standsFor(path)
                    ? Attempt.of(substitutes.open(call, found, passed(change), change.flags()))
                    : openJudged(call, change, found.file(), stat);
        }
        if (!kernelDecides(change)) {
            // These the kernel would have granted.
            if (path.equals(ControllingTerminal.DEVICE)) {
                return ControllingTerminal.ifNotCordons(call)
                        .map(own -> openExisting(call, change, CallerView.found(call.keep(Fd.locate(own)))))
                        .orElseGet(() -> reopen(call, change, found.file()));
            }
            if (SystemPaths.STANDARD_DEVICES.contains(path) || isStandardStream(call, change, stat)) {
                return openJudged(call, change, found.file(), stat);
            }
        }
        return writes && !stat.is(S_IFCHR) ? refused(call, change, path) : decline(change, EACCES);
    }

    private static boolean isStandardStream(Call call, FileChange change, Stat stat) {
        for (int number = 0; number < 3; number++) {
            try {
                Fd stream = call.borrow(number);
                if (Stat.of(stream).isSameFile(stat) && gives(stream, change)) {
                    return true;
                }
            } catch (Refusal _) {
                // The caller has closed it.
            }
        }
        return false;
    }

    /** Whether the caller's descriptor already lets it do all that it asks for. */
    private static boolean gives(Fd held, FileChange change) {
        return held.isOpenFor(accessMode(change)) && (!change.has(O_TRUNC) || held.isOpenFor(O_WRONLY));
    }

    private static Attempt openJudged(Call call, FileChange change, Fd file, Stat stat) {
        if (stat.is(S_IFIFO) && !change.has(O_NONBLOCK) && accessMode(change) != O_RDWR) {
            return openPipe(call, change, file);
        }
        return change.has(O_CREAT) && stat.is(S_IFDIR) ? Attempt.of(-EISDIR) : reopen(call, change, file);
    }

    private static Attempt reopen(Call call, FileChange change, Fd file) {
        return Attempt.of(handOver(call, change, call.keep(Fd.open(file.procPath(), passed(change)))));
    }

    /** A program cannot be run while it is open for writing, so its caller goes on only once the supervisor has closed its own copy. */
    private static long handOver(Call call, FileChange change, Fd opened) {
        return accessMode(change) != O_RDONLY && Stat.of(opened).isProgram()
                ? call.give(opened, change.flags())
                : call.answerOpen(opened, change.flags());
    }

    private Attempt refused(Call call, FileChange change, Path path) {
        long result = broker.refuse(call, change, path, path);
        // One of the standard streams may be such a file, which the kernel then grants.
        return result == -EACCES ? decline(change, EACCES) : Attempt.of(result);
    }

    private Fd newTerminal(Call call, FileChange change, Fd multiplexer) {
        Fd master = call.keep(Fd.open(multiplexer.procPath(), passed(change)));
        try (Memory memory = new Memory()) {
            Memory.Block number = memory.allocate(Integer.BYTES);
            Refusal.unless(
                    Native.syscall(Syscall.IOCTL, master.number(), Integer.toUnsignedLong(TIOCGPTN), number.address()));
            reach.madeTerminal(Path.of("/dev/pts/" + number.bytes().getInt(0)));
        }
        return master;
    }

    /** An open that waits for the other end could not be given up, so this looks again and again. */
    private static Attempt openPipe(Call call, FileChange change, Fd pipe) {
        int flags = passed(change);
        Fd reader = (flags & O_ACCMODE) == O_RDONLY ? call.keep(Fd.open(pipe.procPath(), flags | O_NONBLOCK)) : null;
        return millis -> {
            int patience = Math.min(millis, PIPE_POLL_MILLIS);
            Fd end = reader != null ? reader : Fd.open(pipe.procPath(), flags | O_NONBLOCK);
            if (reader != null ? !reader.await(POLLIN, patience) && !hasWriter(reader) : end.number() == -ENXIO) {
                LockSupport.parkNanos(reader != null ? 0 : patience * 1_000_000L);
                return Attempt.UNFINISHED;
            }
            Refusal.unless(
                    Native.syscall(Syscall.FCNTL, (reader != null ? end : call.keep(end)).number(), F_SETFL, flags));
            return call.answerOpen(end, change.flags());
        };
    }

    /** A look into an empty pipe finds its end, unless there is a writer to wait for. */
    private static boolean hasWriter(Fd reader) {
        List<Fd> sink = Fd.pipe();
        try {
            return Native.syscall(Syscall.TEE, reader.number(), sink.getLast().number(), 1, SPLICE_F_NONBLOCK) != 0;
        } finally {
            sink.forEach(Fd::close);
        }
    }

    private static int passed(FileChange change) {
        return (change.flags() & OPEN_FLAGS & ~(O_CREAT | O_EXCL | Native.ARCHITECTURE.oNofollow)) | O_NOCTTY;
    }

    private static int accessMode(FileChange change) {
        return change.flags() & O_ACCMODE;
    }
}
