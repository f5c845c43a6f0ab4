package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.O_RDONLY;
import static dev.cordon.sandbox.linux.Abi.POLLHUP;
import static dev.cordon.sandbox.linux.Abi.POLLIN;
import static dev.cordon.sandbox.linux.Abi.PR_SET_NO_NEW_PRIVS;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_FILTER_FLAG_NEW_LISTENER;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_SET_MODE_FILTER;
import static dev.cordon.sandbox.linux.Errno.EBUSY;
import static dev.cordon.sandbox.linux.Errno.EFAULT;

import dev.cordon.policy.CordonException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Installs the filter whose calls wait for the supervisor. */
final class Listeners {
    private static final Set<Integer> KNOWN = new HashSet<>();

    enum Event {
        CALL,
        STOP,
        NOTHING
    }

    private Listeners() {}

    /**
     * Waits for a call, or until {@code stop} is readable. A listener hangs up when the last process under its filter has gone. That must not be
     * taken for a call: before Linux 6.11, the attempt to receive it would block for ever.
     */
    static Event await(Fd listener, Fd stop, long millis) {
        int[] happened = Fd.happenings(new int[] {POLLIN, POLLIN}, millis, stop, listener);
        if (happened[0] == 0 && (happened[1] & POLLIN) != 0) {
            return Event.CALL;
        }
        return happened[0] != 0 || ((happened[1] & POLLHUP) != 0 && stop.await(POLLIN, -1))
                ? Event.STOP
                : Event.NOTHING;
    }

    /** On this thread, for what it starts. */
    static synchronized Fd install(byte[] filter) {
        try (Memory memory = new Memory()) {
            Errno.check(Native.syscall(Syscall.PRCTL, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
            long listener = Native.syscall(Syscall.SECCOMP, SECCOMP_SET_MODE_FILTER, flags(), program(memory, filter));
            if (listener == -EBUSY) {
                throw new CordonException("another supervisor, such as an outer Cordon, already watches this process's "
                        + "system calls, and the kernel allows only one. Run Cordon outside it.");
            }
            KNOWN.add(
                    Errno.check(listener, "install a seccomp filter (Cordon needs Linux 5.15 or later, with seccomp)"));
            return Fd.of(listener);
        }
    }

    /** Runs something that leaves a listener among this process's descriptors, and cannot say which. */
    static synchronized Fd madeBy(Runnable child) {
        try {
            child.run();
        } catch (CordonException e) {
            unknown().forEach(Fd::close);
            throw e;
        }
        Fd listener = unknown().getFirst();
        KNOWN.add(listener.number());
        return listener;
    }

    static synchronized void close(Fd listener) {
        KNOWN.remove(listener.number());
        listener.close();
    }

    static long program(Memory memory, byte[] filter) {
        return memory.longs(filter.length / 8, memory.bytes(filter).address()).address();
    }

    /** A kernel that knows a flag goes on to fault at the missing filter. */
    static int flags() {
        int recent = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        return KernelFeatures.TRY_KILLABLE_WAIT
                        && Native.syscall(Syscall.SECCOMP, SECCOMP_SET_MODE_FILTER, recent, 0) == -EFAULT
                ? recent
                : SECCOMP_FILTER_FLAG_NEW_LISTENER;
    }

    private static List<Fd> unknown() {
        try (Fd descriptors = Fd.open("/proc/self/fd", O_RDONLY)) {
            return HostFiles.list(descriptors).stream()
                    .map(child -> new Fd(Integer.parseInt(child.name())))
                    .filter(fd -> !KNOWN.contains(fd.number()) && isListener(fd))
                    .toList();
        }
    }

    private static boolean isListener(Fd descriptor) {
        try {
            return CallerPaths.pathOf(descriptor).toString().equals("anon_inode:seccomp notify");
        } catch (Refusal _) {
            return false;
        }
    }
}
