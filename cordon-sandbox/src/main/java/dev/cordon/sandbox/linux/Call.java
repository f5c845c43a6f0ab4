package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.O_CLOEXEC;
import static dev.cordon.sandbox.linux.Abi.O_EXCL;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_ADDFD_FLAG_SEND;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_ADDFD_FLAG_SETFD;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_IOCTL_NOTIF_ADDFD;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_IOCTL_NOTIF_ID_VALID;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_IOCTL_NOTIF_RECV;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_IOCTL_NOTIF_SEND;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_USER_NOTIF_FLAG_CONTINUE;
import static dev.cordon.sandbox.linux.Errno.EFAULT;
import static dev.cordon.sandbox.linux.Errno.EINTR;
import static dev.cordon.sandbox.linux.Errno.EINVAL;
import static dev.cordon.sandbox.linux.Errno.ENAMETOOLONG;
import static dev.cordon.sandbox.linux.Errno.ENOENT;

import dev.cordon.policy.NativeText;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A system call that waits for the supervisor's answer. Its arguments are fixed, but the caller's other threads can
 * still change the memory and the descriptors that they refer to. So each is copied once, and only the copy is used.
 */
final class Call implements AutoCloseable {
    private static final int PIDFD_THREAD = O_EXCL;
    private static final int NOTIFICATION_BYTES = 80;
    private static final int PATH_MAX = 4096;
    private static final int PATH_CHUNK = 256;
    private static final int SMALLEST_PAGE = 4096;
    /** The kernel's own code for "restart this call once the signal is handled". */
    private static final int ERESTARTSYS = 512;

    final int thread;
    final Syscall syscall;

    private final Fd listener;
    private final long id;
    private final long[] arguments = new long[6];
    private final List<Fd> borrowed = new ArrayList<>();
    private final Map<Long, String> pathsRead = new HashMap<>();
    private @Nullable ProcStatus status;
    private @Nullable Fd pidfd;

    private Call(Fd listener, ByteBuffer notification) {
        this.listener = listener;
        id = notification.getLong(0);
        thread = notification.getInt(8);
        syscall = Syscall.withNumber(Native.ARCHITECTURE, notification.getInt(16));
        Arrays.setAll(arguments, i -> notification.getLong(32 + i * 8));
    }

    /** The next call, or null if its caller gave up before it was taken. */
    static @Nullable Call receive(Fd listener) {
        try (Memory memory = new Memory()) {
            Memory.Block notification = memory.allocate(NOTIFICATION_BYTES);
            long result =
                    Native.syscall(Syscall.IOCTL, listener.number(), SECCOMP_IOCTL_NOTIF_RECV, notification.address());
            if (result == -ENOENT || result == -EINTR) {
                return null;
            }
            Errno.check(result, "receive a call from the sandbox");
            return new Call(listener, notification.bytes());
        }
    }

    long argument(int index) {
        return arguments[index];
    }

    int intArgument(int index) {
        return (int) arguments[index];
    }

    boolean repeats(Call earlier) {
        return syscall == earlier.syscall
                && Arrays.equals(arguments, earlier.arguments)
                && earlier.pathsRead.entrySet().stream()
                        .allMatch(path -> readPath(path.getKey()).equals(path.getValue()));
    }

    ProcStatus status() {
        if (status == null) {
            status = ProcStatus.of(String.valueOf(thread));
        }
        return status;
    }

    byte[] read(long address, int length) {
        try (Memory memory = new Memory()) {
            Memory.Block copy = memory.allocate(length);
            read(copy, address, length);
            return copy.copy(length);
        }
    }

    /** A path in the caller's memory. */
    String readPath(long address) {
        byte[] text = new byte[0];
        while (text.length < PATH_MAX) {
            // The next page may not be mapped.
            int start = text.length;
            int length =
                    (int) Math.min(PATH_CHUNK, SMALLEST_PAGE - Long.remainderUnsigned(address + start, SMALLEST_PAGE));
            text = Arrays.copyOf(text, start + length);
            System.arraycopy(read(address + start, length), 0, text, start, length);
            for (int end = start; end < text.length; end++) {
                if (text[end] == 0) {
                    String path = NativeText.of(text, 0, end);
                    pathsRead.put(address, path);
                    return path;
                }
            }
        }
        throw new Refusal(ENAMETOOLONG);
    }

    /** A struct in the caller's memory. */
    ByteBuffer readStruct(long address, int length) {
        return ByteBuffer.wrap(read(address, length)).order(ByteOrder.nativeOrder());
    }

    /** Fills a block from pieces of the caller's memory, given as address and length in turn. */
    void read(Memory.Block block, long... pieces) {
        transfer(Syscall.PROCESS_VM_READV, block, pieces);
        requireWaiting();
    }

    void writeInt(long address, int value) {
        write(
                address,
                ByteBuffer.allocate(Integer.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putInt(value)
                        .array());
    }

    void write(long address, byte[] content) {
        requireWaiting();
        try (Memory memory = new Memory()) {
            transfer(Syscall.PROCESS_VM_WRITEV, memory.bytes(content), address, content.length);
        }
    }

    private void transfer(Syscall direction, Memory.Block block, long... pieces) {
        try (Memory memory = new Memory()) {
            int length = block.bytes().capacity();
            long local = memory.longs(block.address(), length).address();
            if (Native.syscall(direction, thread, local, 1, memory.longs(pieces).address(), pieces.length / 2, 0)
                    != length) {
                throw new Refusal(EFAULT);
            }
        }
    }

    /** A copy of one of the caller's descriptors. It is closed with this call. */
    Fd borrow(int descriptor) {
        if (pidfd == null) {
            pidfd = keep(openPidfd());
            requireWaiting();
        }
        return keep(Fd.of(Native.syscall(Syscall.PIDFD_GETFD, pidfd.number(), descriptor, 0)));
    }

    /** Closes a descriptor with this call. If it failed to open, the caller gets the error. */
    Fd keep(Fd descriptor) {
        Refusal.unless(descriptor.number());
        borrowed.add(descriptor);
        return descriptor;
    }

    private Fd openPidfd() {
        Fd ofThread = Fd.of(
                KernelFeatures.TRY_THREAD_PIDFD ? Native.syscall(Syscall.PIDFD_OPEN, thread, PIDFD_THREAD) : -EINVAL);
        return ofThread.isOpen() ? ofThread : Fd.of(Native.syscall(Syscall.PIDFD_OPEN, status().number("Tgid"), 0));
    }

    void signal(int signal) {
        int process = status().number("Tgid");
        requireWaiting();
        Native.syscall(Syscall.TGKILL, process, thread, signal);
    }

    /** Zero while the caller should go on waiting. Else the negated error with which its call ends. */
    long interruption() {
        if (!isWaiting()) {
            return -EINTR;
        }
        ProcStatus now = ProcStatus.of(String.valueOf(thread));
        long unblocked = ~now.mask("SigBlk");
        boolean own = (now.mask("SigPnd") & unblocked) != 0;
        boolean shared = (now.mask("ShdPnd") & unblocked) != 0;
        // The kernel gives a process's signal to the main thread if it can. Any other thread may not be the one.
        return own || (shared && now.number("Tgid") == thread) ? -ERESTARTSYS : shared ? -EINTR : 0;
    }

    /** Once the caller is gone its id may name another process, whose data must not be used. */
    private void requireWaiting() {
        if (!isWaiting()) {
            throw new Refusal(EINTR);
        }
    }

    private boolean isWaiting() {
        return request(SECCOMP_IOCTL_NOTIF_ID_VALID, id) == 0;
    }

    /** Gives the caller a result or a negated error. Returns whether it was still waiting. */
    boolean answer(long result) {
        return request(SECCOMP_IOCTL_NOTIF_SEND, id, Math.max(result, 0), Memory.pair((int) Math.min(result, 0), 0))
                == 0;
    }

    /** Lets the kernel make the call. Safe only if nothing that the caller can still change was judged. */
    boolean proceed() {
        return request(SECCOMP_IOCTL_NOTIF_SEND, id, 0, Memory.pair(0, SECCOMP_USER_NOTIF_FLAG_CONTINUE)) == 0;
    }

    /** Ends the call with a new descriptor as its result. */
    long answerWith(Fd file, int flags) {
        return request(
                SECCOMP_IOCTL_NOTIF_ADDFD,
                id,
                Memory.pair(SECCOMP_ADDFD_FLAG_SEND, file.number()),
                Memory.pair(0, flags));
    }

    /** The same, as the result of an {@link Attempt} to open a file with these flags. */
    long answerOpen(Fd file, int flags) {
        long given = answerWith(file, flags & O_CLOEXEC);
        return given < 0 ? given : Attempt.ANSWERED;
    }

    /** Gives the caller a descriptor and leaves it waiting. Returns its number, or a negated error. */
    long give(Fd file, int flags) {
        return request(SECCOMP_IOCTL_NOTIF_ADDFD, id, Memory.pair(0, file.number()), Memory.pair(0, flags & O_CLOEXEC));
    }

    /** Ends an open with this descriptor as its result, or returns a negated error. */
    long answerAs(int descriptor, Fd file, int flags) {
        long source = Memory.pair(SECCOMP_ADDFD_FLAG_SETFD | SECCOMP_ADDFD_FLAG_SEND, file.number());
        return request(SECCOMP_IOCTL_NOTIF_ADDFD, id, source, Memory.pair(descriptor, flags & O_CLOEXEC));
    }

    /** Puts a file in the place of one of the caller's descriptors. */
    long replace(int descriptor, Fd file, int flags) {
        long source = Memory.pair(SECCOMP_ADDFD_FLAG_SETFD, file.number());
        return request(SECCOMP_IOCTL_NOTIF_ADDFD, id, source, Memory.pair(descriptor, flags));
    }

    private long request(long request, long... fields) {
        try (Memory memory = new Memory()) {
            return Native.retrying(
                    Syscall.IOCTL,
                    listener.number(),
                    request,
                    memory.longs(fields).address());
        }
    }

    @Override
    public void close() {
        borrowed.forEach(Fd::close);
        borrowed.clear();
    }
}
