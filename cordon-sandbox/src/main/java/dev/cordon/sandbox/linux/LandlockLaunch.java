package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.CLOSE_RANGE_CLOEXEC;
import static dev.cordon.sandbox.linux.Abi.CLOSE_RANGE_UNSHARE;
import static dev.cordon.sandbox.linux.Abi.LANDLOCK_ACCESS_FS_READ_DIR;
import static dev.cordon.sandbox.linux.Abi.LANDLOCK_ACCESS_FS_READ_FILE;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.O_RDONLY;
import static dev.cordon.sandbox.linux.Abi.O_WRONLY;
import static dev.cordon.sandbox.linux.Abi.SECCOMP_SET_MODE_FILTER;
import static dev.cordon.sandbox.linux.Abi.S_IFDIR;
import static dev.cordon.sandbox.linux.Abi.S_IRWXU;

import dev.cordon.policy.NativeText;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.policy.SystemPaths;
import dev.cordon.sandbox.CleanUps;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Outcome;
import dev.cordon.sandbox.TempDirectory;
import dev.cordon.sandbox.Threads;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.MissingPaths;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The steps from a survey to a running command, with no namespace. Whatever fails, all that was set up is undone. */
final class LandlockLaunch {

    private final Survey survey;
    private final FileView files;
    private final Command command;
    private final Privilege privilege;
    private final Members members = Members.create();
    private final StandardStreams streams;
    private final TrafficLog log;
    private final Substitutes substitutes;
    private final CleanUps cleanUps = new CleanUps();
    private int pid;

    LandlockLaunch(Survey survey, FileView files, Command command, StandardStreams streams) {
        this.streams = streams;
        this.survey = survey;
        this.files = files;
        this.substitutes = new Substitutes(survey.substitutes());
        this.command = command;
        this.privilege = Privilege.forWorkspace(survey.policy().workspace());
        this.log = new TrafficLog(survey.policy().openings());
    }

    LinuxProcess start() {
        try {
            return build();
        } catch (RuntimeException | Error e) {
            cleanUps.close();
            throw e;
        }
    }

    private LinuxProcess build() {
        privilege.raiseThisThread();
        ProcessLimits.raiseOwnOpenFiles();
        Caps caps = new Caps(survey.policy().limits(), false, log::add);
        RunDirectory run = RunDirectory.create();
        cleanUps.push(run::close);
        cleanUps.push(caps::report);
        caps.prepare(run);
        PathRules asked = survey.policy().paths();
        TempDirectory temp = TempDirectory.unusedName();
        Errno.check(PathCalls.makeDirectory(temp.path(), S_IRWXU), "create " + temp.path());
        run.adopt(temp.path(), Stat.of(temp.path()).lifeId());
        PathRules rules = asked.with(List.of(temp.rule()), new MissingPaths(asked, files).guards);
        Policy policy = WriteCalls.announcedIn(temp.announcedIn(survey.policy(), Services.EGRESS_PORT));
        Floor floor = new Floor(
                policy,
                rules,
                survey.substitutes().keySet(),
                files,
                survey.aliases(),
                path -> Stat.of(path).isPlainFile());
        Reach reach = new Reach(rules, survey, members, run);
        cleanUps.push(reach::close);
        cleanUps.push(streams::close);
        LinuxProcess process = new LinuxProcess(streams, supervisor(policy, floor, reach), policy);
        process.atEnd(cleanUps::close);
        process.beforeDenialsAreTaken(caps::report);
        try {
            List<String> program = new ArrayList<>();
            try (Fd root = Fd.open("/", O_PATH)) {
                ProgramCheck.of(command, policy)
                        .failure(
                                command.arguments().getFirst(),
                                root,
                                file -> reach.mayRead(CallerPaths.pathOf(file)),
                                program::add)
                        .ifPresentOrElse(process::end, () -> run(process, policy, floor, caps, program.getFirst()));
            }
            return process;
        } catch (RuntimeException | Error e) {
            process.close();
            throw e;
        }
    }

    private Supervisor supervisor(Policy policy, Floor floor, Reach reach) {
        WriteCalls writes = new WriteCalls(survey, files, log::add);
        cleanUps.push(writes::close);
        Services services = new Services(command, policy, log);
        cleanUps.push(services::close);
        OwnSockets own = new OwnSockets(privilege);
        FileBroker broker = new FileBroker(reach, own, writes);
        CallerView view = new CallerView(reach);
        InspectionCalls inspections = new InspectionCalls(reach, view);
        OpenCalls opens = new OpenCalls(reach, view, floor, substitutes, broker);
        AttributeCalls attributes = new AttributeCalls(reach, view, broker);
        ProcessCalls processes = new ProcessCalls(members);
        KeptPorts keptPorts = new KeptPorts(members);
        cleanUps.push(keptPorts::close);
        SocketCalls sockets = new SocketCalls(
                policy, own, services.byPort, log, Optional.of(new SharedNetwork(policy.network(), broker, keptPorts)));
        return new Supervisor(privilege, own, sockets, log, call -> {
            if (call.syscall == Syscall.FCNTL || ProcessCalls.NAMING.containsKey(call.syscall)) {
                return processes.answer(call);
            }
            if (AttributeCalls.CALLS.contains(call.syscall)) {
                return Attempt.of(attributes.answer(call));
            }
            if (InspectionCalls.CALLS.contains(call.syscall)) {
                return inspections.answer(call);
            }
            if (Substitutes.CALLS.contains(call.syscall)) {
                return substitutes.describe(call);
            }
            FileChange change = FileChange.of(call);
            if (change.kind() == FileChange.Kind.OPEN) {
                return opens.open(call, change);
            }
            view.refuseOutsiders(change);
            return Attempt.of(broker.change(call, change));
        });
    }

    /** The outer process is a shell that does nothing. It stands in the job's process group, for {@link Monitor} to watch. */
    private void run(LinuxProcess process, Policy policy, Floor floor, Caps caps, String program) {
        process.atEnd(members.guard());
        process.reclaimTerminalAtEnd();
        process.atEnd(() -> members.killAll(0));
        List<Fd> standard = streams.openPlainly(command);
        List<Fd> pipe = Fd.pipe();
        process.atEnd(() -> pipe.forEach(Fd::close));
        process.spawn(
                List.of("/bin/sh", "-c", "read -r _", "cordon-witness"),
                List.of(pipe.getFirst()),
                () -> Listeners.madeBy(() -> pid = execute(policy, floor, caps, standard, program)),
                privilege);
        streams.closePipeEnds();
        if (pid < 0) {
            process.end(ProgramCheck.couldNotExecute(command.arguments().getFirst()));
            return;
        }
        ReadBack.verifyPrivileges(ProcStatus.of(String.valueOf(pid)), privilege);
        process.adoptCommand(pid);
        CompletableFuture<Integer> exit = Threads.supply("cordon-command", () -> Spawn.exitCode(Spawn.await(pid)));
        Threads.detach("cordon-orphans", () -> {
            members.reapUntil(exit, pid);
            process.kill();
        });
        process.whenEnding(() -> members.killAll(pid));
        process.supervise(_ -> Outcome.exited(Threads.await(exit)));
    }

    /** Returns the command's id, or a negated error. */
    private int execute(Policy policy, Floor floor, Caps caps, List<Fd> standard, String program) {
        List<Fd> held = new ArrayList<>();
        try (Landlock landlock = new Landlock();
                CallChain child = new CallChain()) {
            grant(landlock, floor, standard);
            Memory memory = child.memory();
            members.enrol(child);
            for (ControlGroup group : caps.groups()) {
                held.add(Fd.open(NativeText.of(group.directory().resolve("cgroup.procs")), O_WRONLY));
                child.add(
                        "enter " + group.directory(),
                        Syscall.WRITE,
                        held.getLast().number(),
                        memory.string("0"),
                        1);
            }
            Path directory = command.directoryUnder(policy);
            held.add(Fd.open(NativeText.of(directory), O_PATH));
            child.add("enter " + directory, Syscall.FCHDIR, held.getLast().number());
            privilege.lower(child);
            landlock.imposeOn(child);
            byte[] supervised = SeccompProgram.compile(
                    Native.ARCHITECTURE, LandlockFilters.supervised(policy.network(), substitutes));
            byte[] refused = SeccompProgram.compile(
                    Native.ARCHITECTURE,
                    LandlockFilters.refused(policy.network(), Landlock.SCOPES_SIGNALS),
                    LandlockFilters.FIRST_UNKNOWN_CALL);
            child.add(
                    "install a seccomp filter (the kernel allows one supervisor, so run Cordon outside any other)",
                    Syscall.SECCOMP,
                    SECCOMP_SET_MODE_FILTER,
                    Listeners.flags(),
                    Listeners.program(memory, supervised));
            child.add(
                    "install a seccomp filter",
                    Syscall.SECCOMP,
                    SECCOMP_SET_MODE_FILTER,
                    0,
                    Listeners.program(memory, refused));
            child.add(
                    "part with Cordon's descriptors",
                    Syscall.CLOSE_RANGE,
                    3,
                    0xFFFFFFFFL,
                    CLOSE_RANGE_UNSHARE | CLOSE_RANGE_CLOEXEC);
            for (int number = 0; number < standard.size(); number++) {
                if (standard.get(number).number() != number) {
                    child.add(
                            "pass on descriptor " + number,
                            Syscall.DUP3,
                            standard.get(number).number(),
                            number,
                            0);
                }
            }
            ProcessLimits.restoreOpenFiles(child);
            Invocation invocation = Invocation.of(command, policy).locatedAt(program);
            return child.execute(invocation.program(), invocation.arguments(), invocation.environment());
        } finally {
            held.forEach(Fd::close);
        }
    }

    private static void grant(Landlock landlock, Floor floor, List<Fd> standard) {
        for (Path path : floor.grants) {
            try (Fd file = Fd.locate(path)) {
                landlock.allow(file, Landlock.READ | (Stat.of(file).is(S_IFDIR) ? LANDLOCK_ACCESS_FS_READ_DIR : 0));
            }
        }
        for (Path tree : floor.programTrees) {
            try (Fd directory = Fd.locate(tree)) {
                landlock.allow(directory, Landlock.READ);
            }
        }
        for (Path device : SystemPaths.STANDARD_DEVICES) {
            try (Fd file = Fd.locate(device)) {
                landlock.allow(file, LANDLOCK_ACCESS_FS_READ_FILE | Landlock.WRITE_IN_PLACE);
            }
        }
        // For /dev/stdout and the like, which give no more than the descriptor does.
        for (Fd stream : standard) {
            landlock.allow(
                    stream,
                    (stream.isOpenFor(O_RDONLY) ? LANDLOCK_ACCESS_FS_READ_FILE : 0)
                            | (stream.isOpenFor(O_WRONLY) ? Landlock.WRITE_IN_PLACE : 0));
        }
    }
}
