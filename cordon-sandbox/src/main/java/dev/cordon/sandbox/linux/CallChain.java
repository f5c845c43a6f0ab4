package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.CLONE_FILES;
import static dev.cordon.sandbox.linux.Abi.CLONE_VFORK;
import static dev.cordon.sandbox.linux.Abi.CLONE_VM;
import static dev.cordon.sandbox.linux.Abi.SIGBUS;
import static dev.cordon.sandbox.linux.Abi.SIGFPE;
import static dev.cordon.sandbox.linux.Abi.SIGILL;
import static dev.cordon.sandbox.linux.Abi.SIGSEGV;
import static dev.cordon.sandbox.linux.Abi.SIGTRAP;
import static dev.cordon.sandbox.linux.Abi.SIG_BLOCK;
import static dev.cordon.sandbox.linux.Abi.SIG_SETMASK;

import dev.cordon.policy.CordonException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A fixed list of system calls, made by a child process that shares this one's memory.
 *
 * <p>A process with threads cannot enter a user namespace, a forked JVM cannot run Java, and a second JVM would cost more
 * than all the rest of a start. So the child runs only the C library: each call is a context whose {@code uc_link} is the
 * next. It cannot branch, so each call must be harmless if an earlier one has failed.
 */
final class CallChain implements AutoCloseable {
    static final int UC_LINK = 8;
    static final int UC_STACK_POINTER = 16;
    static final int UC_STACK_SIZE = 32;
    private static final int CONTEXT_BYTES = Native.ARCHITECTURE.contextBytes;

    /** The functions that run keep nothing on the stack, and no signal handler runs. */
    private static final int STACK_BYTES = 512;

    private static final int MAX_ARGUMENTS = 6;

    /** The JVM needs these on every thread, and only a thread's own fault raises them. */
    private static final long FAULTS = OwnSignals.bit(SIGILL)
            | OwnSignals.bit(SIGTRAP)
            | OwnSignals.bit(SIGBUS)
            | OwnSignals.bit(SIGFPE)
            | OwnSignals.bit(SIGSEGV);

    @SuppressWarnings("ArrayRecordComponent")
    private record Step(String function, long... arguments) {}

    private final Memory memory = new Memory();
    private final long errno = Native.function("__errno_location");
    private final List<Step> steps = new ArrayList<>(List.of(new Step("memset", errno, 0, Integer.BYTES)));

    /** What each call is for, by the place that gets a copy of {@code errno} after it. */
    private final List<Map.Entry<Memory.Block, String>> results = new ArrayList<>();

    /** For arguments, which last until the chain is closed. */
    Memory memory() {
        return memory;
    }

    /** {@code action} completes "cannot ...". A call takes five arguments at most. */
    void add(String action, Syscall call, long... arguments) {
        long[] all = new long[arguments.length + 1];
        all[0] = call.number(Native.ARCHITECTURE);
        System.arraycopy(arguments, 0, all, 1, arguments.length);
        Memory.Block result = memory.allocate(Integer.BYTES);
        steps.add(new Step("syscall", all));
        steps.add(new Step("memmove", result.address(), errno, Integer.BYTES));
        results.add(Map.entry(result, action));
    }

    /** Makes all calls, on the thread that built the chain, and throws for the first that failed. */
    void run() {
        int child = start(0, -1);
        if (Spawn.await(child) != 0) {
            throw new CordonException("a signal ended the process that prepares the sandbox. Run the command again.");
        }
        check();
    }

    /**
     * The same, but the child shares this process's descriptors until a call unshares them, and ends by executing a program with
     * no signal blocked. Returns its id, or the negated error of {@code execve}.
     */
    int execute(String program, List<String> arguments, List<String> environment) {
        long argv = memory.strings(arguments);
        // After any failure this turns the null pointer that ends the arguments into a bad one, so the program cannot
        // start.
        steps.add(new Step("memmove", argv + (arguments.size() + 1L) * Long.BYTES - 1, errno, 1));
        int last = steps.size();
        add("execute", Syscall.EXECVE, memory.string(program), argv, memory.strings(environment));
        Memory.Block failure = results.removeLast().getKey();
        int child = start(CLONE_FILES, last);
        if (failure.bytes().getInt(0) == 0) {
            return child;
        }
        Spawn.await(child);
        check();
        return -failure.bytes().getInt(0);
    }

    /** After a run, what the first call that failed was for. */
    Optional<String> failedAction() {
        return results.stream()
                .filter(result -> result.getKey().bytes().getInt(0) != 0)
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private void check() {
        results.forEach(result -> Errno.check(-result.getKey().bytes().getInt(0), result.getValue()));
    }

    private int start(int flags, int unblockedStep) {
        steps.add(new Step("_exit", 0));
        long mask = memory.longs(~FAULTS).address();
        long original = memory.longs(0).address();
        // Each context carries the mask, so that the child never runs one of the JVM's handlers.
        Native.syscall(Syscall.RT_SIGPROCMASK, SIG_BLOCK, mask, original, Long.BYTES);
        int child;
        try {
            long stack = memory.allocate(STACK_BYTES).address() + STACK_BYTES;
            child = (int) Native.function(
                    "clone",
                    Native.addressOf("setcontext"),
                    stack,
                    CLONE_VM | CLONE_VFORK | flags,
                    link(unblockedStep));
        } finally {
            Native.syscall(Syscall.RT_SIGPROCMASK, SIG_SETMASK, original, 0, Long.BYTES);
        }
        if (child < 0) {
            throw new CordonException(
                    "cannot start a process for the sandbox. Check this account's limit on processes.");
        }
        return child;
    }

    /** Returns the first context. */
    private long link(int unblockedStep) {
        Memory.Block template = memory.allocate(CONTEXT_BYTES);
        Native.function("getcontext", template.address());
        byte[] current = template.copy(CONTEXT_BYTES);
        int stride = CONTEXT_BYTES + STACK_BYTES;
        Memory.Block all = memory.allocate(steps.size() * stride);
        for (int i = 0; i < steps.size(); i++) {
            int at = i * stride;
            long context = all.address() + at;
            all.bytes()
                    .put(at, current)
                    .putLong(at + UC_LINK, context + stride)
                    .putLong(at + UC_STACK_POINTER, context + CONTEXT_BYTES)
                    .putLong(at + UC_STACK_SIZE, STACK_BYTES);
            if (i == unblockedStep) {
                all.bytes().putLong(at + Native.ARCHITECTURE.signalMaskOffset, 0);
            }
            long[] a = Arrays.copyOf(steps.get(i).arguments(), MAX_ARGUMENTS);
            Native.function(
                    "makecontext",
                    context,
                    Native.addressOf(steps.get(i).function()),
                    MAX_ARGUMENTS,
                    a[0],
                    a[1],
                    a[2],
                    a[3],
                    a[4],
                    a[5]);
        }
        return all.address();
    }

    @Override
    public void close() {
        memory.close();
    }
}
