package dev.cordon.cli;

import dev.cordon.agent.AgentKind;
import dev.cordon.agent.Console;
import dev.cordon.agent.InputFiles;
import dev.cordon.agent.Job;
import dev.cordon.agent.Preparation;
import dev.cordon.agent.RunFiles;
import dev.cordon.agent.RunResult;
import dev.cordon.agent.Strategy;
import dev.cordon.agent.admin.Sudo;
import dev.cordon.agent.host.HostClient;
import dev.cordon.agent.host.Identity;
import dev.cordon.github.Runner;
import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Guard;
import dev.cordon.policy.User;
import dev.cordon.proxy.Secret;
import dev.cordon.proxy.Upstream;
import dev.cordon.sandbox.CurrentProcess;
import dev.cordon.sandbox.Outcome;
import dev.cordon.sandbox.SignalRelay;
import dev.cordon.sandbox.SmallFiles;
import dev.cordon.sandbox.WindowsMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** {@code cordon exec}. */
final class ExecCommand implements Subcommand {

    @Override
    public Syntax syntax() {
        return PolicyOptions.addTo(new Syntax(
                                "cordon exec", "Runs a coding agent in the sandbox, with the API key out of its reach.")
                        .option("NAME", "codex (the default) or claude.", "--agent")
                        .option("TEXT", "What the agent should do.", "--prompt")
                        .option("FILE", "The same, from a file, or - for stdin.", "--prompt-file")
                        .option("NAME", "The model.", "-m", "--model")
                        .option("LEVEL", "The reasoning effort.", "--effort")
                        .option("JSON", "A JSON Schema for the final message.", "--output-schema")
                        .option("FILE", "The same, from a file.", "--output-schema-file")
                        .option("FILE", "Also write the final message here.", "--output-file")
                        .option("FILE", "Write what the run did here, as JSON.", "--report")
                        .option(
                                "WORDS",
                                "More arguments for codex exec, as shell words or a JSON array.",
                                "--codex-args")
                        .option(
                                "NAME",
                                "isolate (the default), read-only, unprivileged-user, drop-sudo or unsafe.",
                                "--safety-strategy")
                        .option("ACCOUNT", "Who the agent runs as under unprivileged-user.", "--codex-user")
                        .option(
                                "FILE",
                                "Read the API key from here. Default: $OPENAI_API_KEY, or $ANTHROPIC_API_KEY.",
                                "--api-key-file")
                        .with(syntax -> UpstreamOptions.addTo(
                                syntax, Upstream.STREAM_PATIENCE + ", and for claude " + Upstream.PLAIN_PATIENCE)))
                .examples("""
# Codex, with the key from $OPENAI_API_KEY.
cordon exec --prompt "Make the tests pass."
# A review that can change nothing, within a budget.
cordon exec -P :read-only --prompt-file review.md --max-tokens 500k --output-file answer.md
# Claude Code, which may commit.
cordon exec --agent claude --allow-git-commit --prompt "Fix the typos, and commit."
""");
    }

    @Override
    public Outcome run(Arguments arguments, User user) {
        CurrentProcess.shieldMemory();
        if (PolicyOptions.windowsMode(arguments) != WindowsMode.ELEVATED) {
            throw new CordonException(
                    "the unelevated sandbox cannot keep the API key from an agent. Run `cordon setup`, and leave out --windows-sandbox.");
        }
        Optional<Path> keyFile = arguments.settings().nonBlank("--api-key-file").map(user::path);
        AgentKind agent = AgentKind.of(arguments.settings());
        Secret key = readKey(keyFile, agent.keyVariable, user);
        CurrentProcess.eraseFromEnvironment(key.reveal());
        Upstream upstream = agent.upstream(arguments.settings(), user);
        List<Guard> guards = keyFile.filter(Files::isRegularFile).stream()
                .map(file -> Guard.seal(InputFiles.behind(file), Access.DENY, "the API key"))
                .toList();
        Job job = Job.of(arguments.settings(), user, Runner.surroundingsOf(user).with(guards));
        for (String option : List.of("--report", "--output-file")) {
            arguments.requireDifferentFiles("--api-key-file", option, user);
        }
        if (!job.hasPrompt()) {
            throw new CordonException("no prompt was given. Pass --prompt TEXT or --prompt-file FILE.");
        }
        return job.strategy() == Strategy.ISOLATE || job.strategy() == Strategy.READ_ONLY
                ? runHere(job, key, upstream)
                : runInHost(job, key, upstream);
    }

    private static Outcome runHere(Job job, Secret key, Upstream upstream) {
        Preparation preparation = new Preparation(job, key);
        try (RunFiles files = RunFiles.open(preparation.readiness())) {
            SignalRelay signals = new SignalRelay();
            CurrentProcess.onSignal(signals);
            RunResult ended = preparation.run(upstream, null, signals::relayTo);
            RunResult result = ended.with(signals.explain(ended.outcome()));
            files.write(result);
            files.lastWords(result).forEach(Output::problem);
            return result.outcome();
        }
    }

    private static Outcome runInHost(Job asked, Secret key, Upstream upstream) {
        Sudo sudo = new Sudo();
        Identity identity = new Identity(asked, sudo);
        Job job = asked.strategy() == Strategy.UNSAFE
                ? asked.with(asked.user().withoutVariables(asked.agent().keyVariable::equals))
                : identity.adapt(asked);
        try (HostClient host = HostClient.start(identity)) {
            return host.prepareAndRun(job, host.provide(key, upstream), Console.OWN_STREAMS, () -> {
                if (job.strategy() == Strategy.DROP_SUDO) {
                    sudo.drop(Output::problem);
                }
            });
        }
    }

    private static Secret readKey(Optional<Path> file, String variable, User user) {
        if (file.isPresent()) {
            return Secret.parse(SmallFiles.readText(file.get(), 2 * Secret.MAX_LENGTH), "the API key in " + file.get());
        }
        String value = user.environment().getOrDefault(variable, "");
        if (value.isBlank()) {
            throw new CordonException(
                    "no API key: " + variable + " is unset or empty. Set it, or pass --api-key-file FILE.");
        }
        return Secret.parse(value, variable);
    }
}
