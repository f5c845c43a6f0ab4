package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.RLIMIT_NPROC;
import static java.util.Objects.requireNonNullElse;

import dev.cordon.policy.CordonException;
import dev.cordon.policy.Denial;
import dev.cordon.policy.Limits;
import dev.cordon.sandbox.RandomName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Holds a command, and all that it starts, to the limits on processes and memory. */
final class Caps {
    private final Limits limits;
    private final Consumer<Denial> refusals;
    private final Optional<ControlGroup> processes;
    private final Optional<ControlGroup> memory;
    private final Map<String, Long> reported = new HashMap<>();

    /** @param countsAlone whether {@code RLIMIT_NPROC} would count the sandbox's processes alone, as in its own user namespace */
    Caps(Limits limits, boolean countsAlone, Consumer<Denial> refusals) {
        this.limits = limits;
        this.refusals = refusals;
        String name = "cordon-" + RandomName.next();
        processes = limits.processes().flatMap(_ -> plan("pids", name));
        memory = limits.memoryBytes().flatMap(_ -> plan("memory", name));
        if (limits.memoryBytes().isPresent() && memory.isEmpty()) {
            throw unenforceable("memory");
        }

        if (limits.processes().isPresent() && processes.isEmpty() && !countsAlone) {
            throw unenforceable("processes");
        }
    }

    private static Optional<ControlGroup> plan(String controller, String name) {
        return ControlGroup.plan(controller, name, Fd.readText("/proc/self/cgroup"), HostMount.all());
    }

    private static CordonException unenforceable(String what) {
        return new CordonException(
                "cannot cap " + what + " here, since this account may not make a control group. Remove the cap, or "
                        + "start Cordon in a group that is yours, as in: systemd-run --user --scope cordon ...");
    }

    void prepare(RunDirectory run) {
        if (groups().isEmpty()) {
            return;
        }
        run.journalGroups(groups().stream().map(ControlGroup::directory).toList());
        groups().forEach(ControlGroup::create);
        processes.ifPresent(group -> group.lower("pids.max", limits.processes().orElseThrow()));
        memory.ifPresent(group -> {
            long bytes = limits.memoryBytes().orElseThrow();
            group.lower(group.unified() ? "memory.max" : "memory.limit_in_bytes", bytes);
            // Else the command would go on into swap.
            String swap = group.unified() ? "memory.swap.max" : "memory.memsw.limit_in_bytes";
            if (group.has(swap)) {
                group.lower(swap, group.unified() ? 0 : bytes);
            } else if (Fd.readText("/proc/swaps").lines().count() > 1) {
                throw new CordonException(
                        "cannot cap memory here, since the kernel does not count swap. Remove the cap, or boot with swapaccount=1.");
            }
        });
    }

    void impose(int pid) {
        groups().forEach(group -> group.write("cgroup.procs", String.valueOf(pid)));
        if (processes.isEmpty()) {
            // The sandbox's first process is counted too.
            limits.processes().ifPresent(count -> ProcessLimits.lower(pid, RLIMIT_NPROC, count + 1));
        }
    }

    List<ControlGroup> groups() {
        return Stream.concat(processes.stream(), memory.stream()).distinct().toList();
    }

    /** Reports the caps that were met since the last call. {@link RunDirectory} removes the groups. */
    synchronized void report() {
        if (processes.filter(group -> hasRisen(group, "pids.events", "max")).isPresent()) {
            refusals.accept(new Denial(
                    "more than " + limits.processes().orElseThrow() + " processes and threads",
                    "To allow more, raise --max-processes"));
        }
        if (memory.filter(
                        group -> hasRisen(group, group.unified() ? "memory.events" : "memory.oom_control", "oom_kill"))
                .isPresent()) {
            refusals.accept(new Denial(
                    "more than " + Limits.formatMemory(limits.memoryBytes().orElseThrow())
                            + " of memory, and killed a process",
                    "To allow more, raise --max-memory"));
        }
    }

    private boolean hasRisen(ControlGroup group, String file, String event) {
        long count = group.count(file, event);
        return count > requireNonNullElse(reported.put(event, count), 0L);
    }
}
