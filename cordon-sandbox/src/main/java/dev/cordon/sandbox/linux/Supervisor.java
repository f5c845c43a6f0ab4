package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.CLONE_NEWUSER;
import static dev.cordon.sandbox.linux.Errno.EIO;
import static dev.cordon.sandbox.linux.Errno.ENOBUFS;
import static dev.cordon.sandbox.linux.Errno.ENOSPC;
import static dev.cordon.sandbox.linux.Errno.EPERM;

import dev.cordon.policy.CordonException;
import dev.cordon.sandbox.Threads;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Answers the calls that the filter holds back, for the length of a run. If it stops, they fail. */
final class Supervisor {
    private static final long SECCOMP_IOCTL_NOTIF_SET_FLAGS = 0x40082104L;
    private static final int SYNC_WAKE_UP = 1;
    private static final int SLICE_MILLIS = 50;
    /** How many callers may be blocked at once in a call that the supervisor makes for them. */
    private static final int MAX_WAITING = 1024;

    private record Undelivered(Call call, long result) {}

    final TrafficLog refusals;

    private final Privilege privilege;
    private final OwnSockets own;

    private final SocketCalls sockets;
    private final Function<Call, Attempt> others;
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile boolean refusedNamespace;

    /**
     * Before Linux 5.19 a signal takes the caller away although its call has been made. It then makes the same call
     * again, and must get the first one's result, or its data would be sent twice.
     */
    private final Map<Integer, Undelivered> undelivered = new ConcurrentHashMap<>();

    /** @param others answers the calls on files and processes */
    Supervisor(
            Privilege privilege,
            OwnSockets own,
            SocketCalls sockets,
            TrafficLog refusals,
            Function<Call, Attempt> others) {
        this.privilege = privilege;
        this.own = own;
        this.sockets = sockets;
        this.refusals = refusals;
        this.others = others;
    }

    /** Whether a bubblewrap inside tried to make a sandbox of its own. */
    boolean refusedNamespace() {
        return refusedNamespace;
    }

    /** Serves until {@code stop} is readable. */
    void serve(Fd listener, Fd stop) {
        privilege.lowerThisThread();
        // From Linux 6.6 caller and supervisor can take turns on one processor. It only saves time.
        Native.syscall(Syscall.IOCTL, listener.number(), SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP);
        try (own) {
            Listeners.Event event;
            while ((event = Listeners.await(listener, stop, own.settle())) != Listeners.Event.STOP) {
                Call call = event == Listeners.Event.CALL ? Call.receive(listener) : null;
                if (call != null) {
                    own.settle();
                    begin(call);
                }
            }
        }
        while (waiting.get() > 0) {
            // Their callers are gone, which they see within a slice. Until then they use the listener.
            LockSupport.parkNanos(1_000_000);
        }
    }

    private void begin(Call call) {
        try {
            Attempt attempt = attempt(call);
            long result = attempt.step(0);
            if (result == Attempt.UNFINISHED && waiting.get() < MAX_WAITING) {
                waiting.incrementAndGet();
                Threads.detach("cordon-waiting-call", () -> persist(call, attempt));
            } else {
                finish(call, result == Attempt.UNFINISHED ? attempt.abandon(-ENOBUFS) : result);
            }
        } catch (Refusal refusal) {
            finish(call, -refusal.errno);
        } catch (CordonException _) {
            // The caller has changed a file while it was looked at.
            finish(call, -EIO);
        }
    }

    private Attempt attempt(Call call) {
        Undelivered earlier = undelivered.remove(call.thread);
        if (earlier != null && call.repeats(earlier.call)) {
            return Attempt.of(earlier.result);
        }
        return switch (call.syscall) {
            case SOCKET -> sockets.socket(call);
            case BIND -> sockets.bind(call);
            case CONNECT -> sockets.connect(call);
            case SENDTO, SENDMSG, SENDMMSG -> sockets.send(call);

            case CLONE, UNSHARE -> Attempt.of(cloneOrUnshare(call));
            case PRCTL -> Attempt.of(Attempt.PROCEED);
            default -> others.apply(call);
        };
    }

    private long cloneOrUnshare(Call call) {
        if ((call.intArgument(0) & CLONE_NEWUSER) == 0) {
            sockets.rules.noteSharedTable();
            return Attempt.PROCEED;
        }
        if (!call.status().text().startsWith("Name:\tbwrap\n")) {
            return -EPERM;
        }
        refusedNamespace = true;
        // Bubblewrap calls this "nesting depth exceeded". For EPERM it would tell the user to change the host.
        return -ENOSPC;
    }

    private void persist(Call call, Attempt attempt) {
        long result = -EIO;
        try {
            do {
                long interruption = call.interruption();
                result = interruption != 0 ? attempt.abandon(interruption) : attempt.step(SLICE_MILLIS);
            } while (result == Attempt.UNFINISHED);
        } catch (Refusal refusal) {
            result = -refusal.errno;
        } finally {
            finish(call, result == Attempt.UNFINISHED ? -EIO : result);
            waiting.decrementAndGet();
        }
    }

    private void finish(Call call, long result) {
        // First, so that a socket which the caller closes next is really closed.
        call.close();
        if (result == Attempt.PROCEED) {
            call.proceed();
        } else if (result != Attempt.ANSWERED
                && !call.answer(result)
                && result >= 0
                && undelivered.size() < MAX_WAITING) {
            undelivered.put(call.thread, new Undelivered(call, result));
        }
    }
}
