package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.S_IRUSR;

import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Denial;
import dev.cordon.policy.Guard;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Egress;
import dev.cordon.sandbox.Outcome;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.MissingPaths;
import dev.cordon.sandbox.survey.RememberedKinds;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps from a survey to a running command. Whatever fails, all that was set up is undone. */
final class Launch {
    private final Survey survey;
    private final Policy policy;
    private final FileView files;
    private final Path bwrap;
    private final Command command;
    private final Privilege privilege;
    private final StandardStreams streams;
    private final LinuxProcess process;
    private final Caps caps;
    private final WriteCalls writes;

    /** @param known what has been refused before the start */
    Launch(Survey survey, FileView files, Path bwrap, Command command, StandardStreams streams, List<Denial> known) {
        this.streams = streams;
        this.survey = survey;
        this.policy = WriteCalls.announcedIn(Egress.announcedIn(survey.policy(), Services.EGRESS_PORT));
        this.files = files;
        this.bwrap = bwrap;
        this.command = command;
        this.privilege = Privilege.forWorkspace(policy.workspace());

        TrafficLog refusals = new TrafficLog(policy.openings());
        known.forEach(refusals::add);
        this.caps = new Caps(policy.limits(), privilege.uid() != 0, refusals::add);
        this.writes = new WriteCalls(survey, files, refusals::add);
        Services services = new Services(command, policy, refusals);
        OwnSockets own = new OwnSockets(privilege);
        SocketCalls sockets = new SocketCalls(policy, own, services.byPort, refusals, Optional.empty());
        this.process =
                new LinuxProcess(streams, new Supervisor(privilege, own, sockets, refusals, this::answer), policy);
        process.atEnd(writes::close);
        process.atEnd(services::close);
    }

    private Attempt answer(Call call) {
        return call.syscall == Syscall.KILL ? GroupSignal.send(call) : Attempt.of(writes.answer(call));
    }

    LinuxProcess start() {
        try {
            privilege.raiseThisThread();
            ProcessLimits.raiseOwnOpenFiles();
            RunDirectory directory = RunDirectory.create();
            process.atEnd(directory::close);
            process.atEnd(caps::report);
            process.beforeDenialsAreTaken(caps::report);
            caps.prepare(directory);
            CommandWords words = CommandWords.of(command.arguments(), directory);
            run(prepare(directory, words.mounts()), words.words());
            return process;
        } catch (RuntimeException | Error e) {
            process.close();
            throw e;
        }
    }

    private MountPlan prepare(RunDirectory run, List<Mount> forCommand) {
        PathRules sealed = policy.paths().with(List.of(), List.of(Guard.seal(bwrap, Access.READ, "bubblewrap")));
        MissingPaths missing = new MissingPaths(sealed, RememberedKinds.of(files));
        run.journal(missing.placeholders);
        Placeholders placeholders = new Placeholders();
        process.atEnd(placeholders::close);
        missing.placeholders.forEach(
                path -> placeholders.take(path, survey.gitConfigurations().contains(path)));
        PathRules rules = sealed.with(List.of(), missing.guards);

        process.atEnd(streams::close);
        streams.open(command, rules);
        List<Mount> extras = new ArrayList<>(streams.mounts());
        extras.addAll(forCommand);
        extras.addAll(SshConfiguration.copies(privilege, rules, files, run));
        Map<Path, Path> substitutes = new HashMap<>();
        survey.substitutes().forEach((file, text) -> {
            Path copy = run.write("substitute-" + substitutes.size(), NativeText.toBytes(text));
            // The mount keeps it from changing. A copy of it that the command makes takes this mode.
            PathCalls.changeMode(copy, Stat.of(file).mode() | S_IRUSR);
            substitutes.put(file, copy);
        });
        return new MountPlanner(survey, rules, RememberedKinds.of(files), run.createMasks(), substitutes)
                .plan(extras, privilege.uid() == 0);
    }

    private void run(MountPlan plan, List<String> words) {
        List<String> options = BwrapArguments.options(policy, command.directoryUnder(policy), plan, privilege);
        List<String> arguments = new ArrayList<>(
                List.of(NativeText.of(bwrap), "--args", String.valueOf(BwrapArguments.OPTIONS_FD), "--"));

        arguments.addAll(words);
        if (options.size() + arguments.size() > BwrapArguments.MAX_COUNT) {
            throw new CordonException(
                    "the policy grants more paths than bubblewrap can mount. Grant whole directories.");
        }
        byte[] supervised = SeccompProgram.compile(
                Native.ARCHITECTURE, SyscallFilters.supervised(policy.network(), writes.watch()));
        Fd status = Fd.inMemory(new byte[0]);
        process.atEnd(status::close);
        try (Fd messages = Fd.inMemory(new byte[0]);
                Fd optionsFile = Fd.inMemory(NativeText.join(options));
                Fd filter = Fd.inMemory(SeccompProgram.compile(Native.ARCHITECTURE, SyscallFilters.refused()))) {
            Monitor.Started started = process.spawn(
                    arguments,
                    List.of(messages, messages, messages, optionsFile, filter, status),
                    () -> Listeners.install(supervised),
                    privilege);
            try (Gate gate = Gate.await(started)) {
                if (gate == null) {
                    throw StartFailure.explain(
                            bwrap, privilege, NativeText.of(messages.readAll()).strip());
                }
                pass(gate, plan, status);
            }
        }
    }

    private void pass(Gate gate, MountPlan plan, Fd status) {
        process.adopt(gate, plan);
        try (Fd root = gate.openRoot()) {
            new LateMounts(root, gate.command().thread, privilege).apply(plan);
            ReadBack.verify(gate, root, plan, privilege);
            String program = command.arguments().getFirst();
            Optional<Outcome> failure = ProgramCheck.of(command, policy).failure(program, root);
            if (failure.isPresent()) {
                process.end(failure.get());
                return;
            }
            streams.deliver(gate.command(), root);
            ProcessLimits.restoreOpenFiles(gate.command().thread);
            caps.impose(gate.command().thread);
            // Bubblewrap reports an exit code only if it could execute the command.
            process.supervise(
                    code -> code == 1 && !NativeText.of(status.readAll()).contains("\"exit-code\"")
                            ? ProgramCheck.couldNotExecute(program)
                            : Outcome.exited(code));
            gate.open();
        }
    }
}
