package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.SIGKILL;
import static dev.cordon.sandbox.linux.Errno.ECONNRESET;
import static dev.cordon.sandbox.linux.Errno.EPIPE;

import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Denial;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Execution;
import dev.cordon.sandbox.Installation;
import dev.cordon.sandbox.Outcome;
import dev.cordon.sandbox.SharedExecution;
import dev.cordon.sandbox.survey.Gaps;
import dev.cordon.sandbox.survey.LinkResolver;
import dev.cordon.sandbox.survey.Survey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** An ordinary sandbox whose one command is a {@link Starter}, and this process's side of the talk with it. */
final class SharedSandbox implements SharedExecution {
    private static final int MAX_COMPLAINT_BYTES = 1000;
    private static final String KILLED = "the process that starts its commands was killed";

    private final LinuxProcess process;
    private final SessionLine line;
    private final Policy policy;
    private final Map<Integer, SessionCommand> running = new ConcurrentHashMap<>();
    private final AtomicInteger lastNumber = new AtomicInteger(SessionLine.READY);

    /** Guards the descriptors against their closing. */
    private final Object sending = new Object();

    private final SessionWatch watch;
    private final CompletableFuture<String> whyEnded = new CompletableFuture<>();

    private boolean isLineClosed;

    private SharedSandbox(LinuxProcess process, SessionLine line, Policy policy, Gaps gaps) {
        this.process = process;
        this.line = line;
        this.policy = policy;
        this.watch = new SessionWatch(gaps, this::endBecause);
    }

    static SharedSandbox open(Survey survey, Gaps gaps, LinuxSandbox backend) {
        Policy asked = survey.policy();
        List<Rule> forStarter = new ArrayList<>();
        for (Path path : Installation.paths()) {
            Path real = new LinkResolver(backend.files()).resolve(path).target();
            if (!asked.paths().access(real).showsHost()) {
                forStarter.add(new Rule(real, Access.READ, Rank.CORDON, "it starts the session's commands"));
            }
        }
        // The variables are for the commands, and some would steer a JVM.
        List<String> words = new ArrayList<>(List.of("/usr/bin/env", "-i", "LC_ALL=C.UTF-8"));
        words.addAll(Installation.javaCommand(Starter.class));
        List<SessionLine> ends = SessionLine.pair();
        LinuxProcess process;
        try (SessionLine theirs = ends.getLast()) {
            process = backend.start(
                    survey.adjusted(asked.with(forStarter, List.of()).withTimeLimit(Optional.empty())),
                    new Command(words).redirectErrorStream(),
                    Optional.of(theirs.socket()));
        } catch (RuntimeException | Error e) {
            ends.getFirst().close();
            throw e;
        }
        SharedSandbox shared = new SharedSandbox(
                process,
                ends.getFirst(),
                process.policy.withTimeLimit(asked.limits().time()),
                gaps);
        try {
            shared.requireReady();
            shared.watch.start(process, shared.line.socket());
            return shared;
        } catch (RuntimeException | Error e) {
            process.close();
            shared.closeLine();
            throw e;
        }
    }

    private void requireReady() {
        if (line.reports().findFirst().isEmpty()) {
            Outcome outcome = process.waitFor();
            String reason = outcome.problem().or(this::complaint).orElse("exit code " + outcome.exitCode());
            throw new CordonException("the session could not start (" + reason
                    + "). It needs /usr/bin/env, and room for a small JVM under any caps: 20 threads and 64M.");
        }
    }

    /** The first line that the starter wrote. */
    private Optional<String> complaint() {
        try {
            return NativeText.of(process.stdout().readNBytes(MAX_COMPLAINT_BYTES))
                    .strip()
                    .lines()
                    .findFirst();
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private void endBecause(String reason) {
        whyEnded.complete("the session has ended, since " + reason + ".");
        process.kill();
    }

    private CordonException refusal() {
        return new CordonException(whyEnded.join() + " Open another.");
    }

    @Override
    public Optional<String> end() {
        return whyEnded.isDone() ? Optional.of(whyEnded.join()) : Optional.empty();
    }

    @Override
    public Execution start(Command command) {
        watch.check();
        if (whyEnded.isDone()) {
            throw refusal();
        }
        Policy own = command.adjust(policy);
        SessionLine.Request request =
                new SessionLine.Request(ProgramCheck.of(command, own), Invocation.of(command, own));
        StandardStreams streams = new StandardStreams(Optional.empty());
        int number = lastNumber.incrementAndGet();
        SessionCommand started = new SessionCommand(
                streams,
                own.limits().time(),
                signal -> send(new SessionLine.Order(number, signal, List.of())),
                () -> endBecause("a command in it could not be killed"));
        running.put(number, started);
        try (Fd file = Fd.inMemory(request.encode())) {
            List<Fd> descriptors = new ArrayList<>(streams.openLate(command));
            descriptors.add(file);
            long result = send(new SessionLine.Order(number, 0, descriptors));
            if (result == -EPIPE || result == -ECONNRESET) {
                endBecause(KILLED);
                throw refusal();
            }
            Errno.check(result, "hand the command to the session");
        } catch (RuntimeException | Error e) {
            running.remove(number);
            streams.close();
            throw e;
        }
        streams.closePipeEnds();
        return started;
    }

    private long send(SessionLine.Order order) {
        synchronized (sending) {
            return isLineClosed ? -EPIPE : line.send(order);
        }
    }

    @Override
    public Outcome waitFor() {
        try {
            line.reports().forEach(report -> finish(report.command(), report.outcome()));
            endBecause(KILLED);
            return process.waitFor();
        } finally {
            closeLine();
            Outcome lost = new Outcome(128 + SIGKILL, end());
            running.keySet().forEach(number -> finish(number, lost));
        }
    }

    private void closeLine() {
        line.hangUp();
        synchronized (sending) {
            isLineClosed = true;
            line.close();
        }
        watch.close();
    }

    private void finish(int number, Outcome outcome) {
        List<Denial> denials = process.takeDenials();
        running.values().forEach(command -> command.note(denials));
        SessionCommand command = running.remove(number);
        if (command != null) {
            command.end(outcome);
        }
    }

    @Override
    public void close() {
        endBecause("it was closed");
        process.close();
    }
}
