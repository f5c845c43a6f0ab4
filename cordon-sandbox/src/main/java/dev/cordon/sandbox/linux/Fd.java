package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_FDCWD;
import static dev.cordon.sandbox.linux.Abi.F_DUPFD_CLOEXEC;
import static dev.cordon.sandbox.linux.Abi.F_GETFL;
import static dev.cordon.sandbox.linux.Abi.MFD_CLOEXEC;
import static dev.cordon.sandbox.linux.Abi.O_ACCMODE;
import static dev.cordon.sandbox.linux.Abi.O_CLOEXEC;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.O_RDONLY;
import static dev.cordon.sandbox.linux.Abi.O_RDWR;
import static dev.cordon.sandbox.linux.Abi.RESOLVE_IN_ROOT;
import static dev.cordon.sandbox.linux.Abi.RESOLVE_NO_SYMLINKS;
import static dev.cordon.sandbox.linux.Errno.EAGAIN;
import static dev.cordon.sandbox.linux.Errno.EIO;

import dev.cordon.policy.NativeText;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The result of a call that makes a file descriptor: one to close, or a negated error number. */
record Fd(int number) implements AutoCloseable {
    static final Fd CWD = new Fd(AT_FDCWD);

    private static final int CHUNK_BYTES = 8192;

    static Fd of(long result) {
        return new Fd((int) result);
    }

    static Fd open(String path, int flags) {
        return CWD.openBelow(path, flags, 0);
    }

    /** Opens a path for its identity alone, and fails if any part of it is a link. */
    static Fd locate(Path path) {
        return CWD.openBelow(NativeText.of(path), O_PATH, RESOLVE_NO_SYMLINKS);
    }

    static Fd openDirectory(Path path) {
        return CWD.openBelow(NativeText.of(path), O_RDONLY | Native.ARCHITECTURE.oDirectory, RESOLVE_NO_SYMLINKS);
    }

    /** A file that exists in memory only, positioned at its start. */
    static Fd inMemory(byte[] content) {
        return inMemory("cordon", content);
    }

    static Fd inMemory(String name, byte[] content) {
        try (Memory memory = new Memory()) {
            Fd file = of(Native.syscall(Syscall.MEMFD_CREATE, memory.string(name), MFD_CLOEXEC))
                    .orThrow("create a file in memory");
            long written = Native.syscall(
                    Syscall.PWRITE64, file.number, memory.bytes(content).address(), content.length, 0);
            if (written != content.length) {
                file.close();
                throw Errno.failure(written < 0 ? written : -EIO, "write a file in memory");
            }
            return file;
        }
    }

    /** The reading end, then the writing end. */
    static List<Fd> pipe() {
        try (Memory memory = new Memory()) {
            Memory.Block ends = memory.allocate(8);
            Errno.check(Native.syscall(Syscall.PIPE2, ends.address(), O_CLOEXEC), "create a pipe");
            return List.of(new Fd(ends.bytes().getInt(0)), new Fd(ends.bytes().getInt(4)));
        }
    }

    /** The whole of a small file, such as one in {@code /proc}; empty if it cannot be read. */
    static String readText(String path) {
        try (Fd file = open(path, O_RDONLY)) {
            return NativeText.of(file.readAll());
        }
    }

    boolean isOpen() {
        return number >= 0;
    }

    /** {@code action} completes "cannot ...". */
    Fd orThrow(String action) {
        Errno.check(number, action);
        return this;
    }

    /** {@code openat2}, relative to this directory. */
    Fd openBelow(String path, int flags, int resolve) {
        return openBelow(path, flags, 0, resolve);
    }

    /** {@code mode} is for a file that {@code O_CREAT} makes, and else zero. */
    Fd openBelow(String path, int flags, int mode, int resolve) {
        try (Memory memory = new Memory()) {
            long how = memory.longs(flags | O_CLOEXEC, mode, resolve).address();
            return of(Native.retrying(Syscall.OPENAT2, number, memory.string(path), how, 24));
        }
    }

    /** Opens a path as a process would whose root is this directory. */
    Fd openInRoot(String path, int flags, int resolve) {
        Fd file = openBelow(path, flags, resolve | RESOLVE_IN_ROOT);
        // The kernel gives up on ".." if anything on the machine was renamed meanwhile.
        for (int retries = 0; file.number == -EAGAIN && retries < 100; retries++) {
            file = openBelow(path, flags, resolve | RESOLVE_IN_ROOT);
        }
        return file;
    }

    /** A copy whose number is at least {@code lowest}. */
    Fd duplicate(int lowest) {
        return of(Native.syscall(Syscall.FCNTL, number, F_DUPFD_CLOEXEC, lowest));
    }

    /** The {@code O_} flags of the open file, or a negated error number. */
    int flags() {
        return (int) Native.syscall(Syscall.FCNTL, number, F_GETFL);
    }

    /** Whether it gives all that this access mode does. */
    boolean isOpenFor(int accessMode) {
        int own = flags() & (O_ACCMODE | O_PATH);
        return own == accessMode || own == O_RDWR;
    }

    /** The file's content from its start, whatever its position. */
    byte[] readAll() {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try (Memory memory = new Memory()) {
            Memory.Block chunk = memory.allocate(CHUNK_BYTES);
            long count;
            while ((count = Native.retrying(Syscall.PREAD64, number, chunk.address(), CHUNK_BYTES, content.size()))
                    > 0) {
                content.writeBytes(chunk.copy((int) count));
            }
        }
        return content.toByteArray();
    }

    /** One {@code read}: the count, which is 0 at the end, or a negated error number. */
    int read(byte[] into, int offset, int length) {
        try (Memory memory = new Memory()) {
            Memory.Block chunk = memory.allocate(length);
            int count = (int) Native.retrying(Syscall.READ, number, chunk.address(), length);
            chunk.bytes().get(0, into, offset, Math.max(count, 0));
            return count;
        }
    }

    /** One {@code write}: the count, or a negated error number. */
    long write(byte[] bytes) {
        try (Memory memory = new Memory()) {
            return Native.retrying(Syscall.WRITE, number, memory.bytes(bytes).address(), bytes.length);
        }
    }

    /** Waits for one of {@code POLLIN} or {@code POLLOUT}. Returns whether anything happened. */
    boolean await(int event, long millis) {
        return poll(event, millis, this) == 0;
    }

    /** The index of the first descriptor on which anything happened, or -1. A negative time has no limit. */
    static int poll(int event, long millis, Fd... descriptors) {
        int[] events = new int[descriptors.length];
        Arrays.fill(events, event);
        return poll(events, millis, descriptors);
    }

    /** The same, with an event for each. */
    static int poll(int[] events, long millis, Fd... descriptors) {
        int[] happened = happenings(events, millis, descriptors);
        for (int i = 0; i < happened.length; i++) {
            if (happened[i] != 0) {
                return i;
            }
        }
        return -1;
    }

    /** What happened on each. That can be a hang-up or an error, which nobody needs to ask for. */
    static int[] happenings(int[] events, long millis, Fd... descriptors) {
        try (Memory memory = new Memory()) {
            long[] entries = new long[descriptors.length];
            Arrays.setAll(entries, i -> Memory.pair(descriptors[i].number, events[i]));
            Memory.Block polled = memory.longs(entries);
            long limit = millis < 0
                    ? 0
                    : memory.longs(millis / 1000, millis % 1000 * 1_000_000).address();
            Errno.check(Native.retrying(Syscall.PPOLL, polled.address(), entries.length, limit, 0, 0), "poll");
            int[] happened = new int[entries.length];
            Arrays.setAll(happened, i -> polled.bytes().getShort(i * 8 + 6));
            return happened;
        }
    }

    /** A path by which this process reaches the same file. */
    String procPath() {
        return "/proc/self/fd/" + number;
    }

    @Override
    public void close() {
        if (isOpen()) {
            Native.syscall(Syscall.CLOSE, number);
        }
    }
}
