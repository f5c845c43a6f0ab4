package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.O_PATH;

import dev.cordon.policy.CordonException;
import org.jspecify.annotations.Nullable;

/**
 * The moment at which the sandbox is built and the command has not started.
 *
 * <p>Bubblewrap's last step, in the sandbox's first process and again in the command's, is to load the second filter.
 * The first filter holds that call back. So Cordon can finish and check the sandbox, and if Cordon has died, the call
 * fails and the command never runs.
 */
record Gate(Call init, Call command) implements AutoCloseable {
    /** Lets bubblewrap's own calls through until both processes wait. Returns null if bubblewrap ends first. */
    static @Nullable Gate await(Monitor.Started bubblewrap) {
        Call init = null;
        Call command = null;
        while (init == null || command == null) {
            Listeners.Event event = Listeners.await(bubblewrap.listener(), bubblewrap.pidfd(), -1);
            if (event == Listeners.Event.STOP) {
                return null;
            }
            Call call = event == Listeners.Event.CALL ? Call.receive(bubblewrap.listener()) : null;
            if (call == null) {
                continue;
            }
            if (call.syscall != Syscall.PRCTL) {
                call.proceed();
            } else if (call.status().number("NSpid") == 1) {
                init = call;
            } else {
                command = call;
            }
        }
        return new Gate(init, command);
    }

    /** The sandbox's root directory. */
    Fd openRoot() {
        return Fd.open("/proc/" + command.thread + "/root", O_PATH).orThrow("look into the sandbox");
    }

    /** Lets the command start. */
    void open() {
        if (!init.proceed() || !command.proceed()) {
            throw new CordonException("a signal interrupted the start of the sandbox. Run the command again.");
        }
    }

    @Override
    public void close() {
        init.close();
        command.close();
    }
}
