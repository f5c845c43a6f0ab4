package dev.cordon.cli;

import dev.cordon.agent.Parsers;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Spelling;
import dev.cordon.policy.User;
import dev.cordon.sandbox.CurrentProcess;
import dev.cordon.sandbox.Outcome;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code cordon} command. */
public final class Cordon {
    private static final List<String> COMMANDS =
            List.of("run", "exec", "mcp", "proxy", "explain", "doctor", "setup", "drop-sudo", "uninstall");

    /** What the actions and Cordon itself start. The help leaves them out. */
    private static final List<String> INTERNAL = List.of("action", "comment", "codex", "host");

    private Cordon() {}

    public static void main(String[] arguments) {
        try {
            CurrentProcess.warmUp();
        } catch (CordonException e) {
            Output.problem(e.getMessage());
            System.exit(Outcome.CORDON_FAILED);
        }
        CurrentProcess.exit(execute(CurrentProcess.arguments(Cordon.class, arguments)));
    }

    /** For the user who started this process. */
    static int execute(List<String> arguments) {
        return execute(arguments, () -> {
            CurrentProcess.takeSignals();
            return CurrentProcess.user();
        });
    }

    /** @param user is asked after parsing, so that parsing overlaps the warm-up */
    static int execute(List<String> arguments, Supplier<User> user) {
        Outcome outcome;
        try {
            outcome = dispatch(arguments, user);
        } catch (ParameterException e) {
            outcome = Outcome.failed(describe(e));
        } catch (RuntimeException | Error e) {
            outcome = Outcome.failed(CordonException.describe(e));
        }
        outcome.problem().ifPresent(Output::problem);
        return outcome.exitCode();
    }

    private static Outcome dispatch(List<String> arguments, Supplier<User> user) {
        if (!arguments.isEmpty() && arguments.getFirst().equals("help")) {
            return dispatch(
                    Stream.concat(
                                    arguments.stream()
                                            .skip(1)
                                            .filter(COMMANDS::contains)
                                            .limit(1),
                                    Stream.of("--help"))
                            .toList(),
                    user);
        }
        if (arguments.isEmpty()
                || !(COMMANDS.contains(arguments.getFirst()) || INTERNAL.contains(arguments.getFirst()))) {
            return overview(arguments);
        }
        Subcommand command = subcommand(arguments.getFirst());
        Syntax syntax = command.syntax();
        CommandLine parser = Parsers.literal(syntax.spec());
        ParseResult parsed =
                parser.parseArgs(arguments.subList(1, arguments.size()).toArray(new String[0]));
        if (parsed.isUsageHelpRequested()) {
            Output.line(syntax.help());
            return Outcome.exited(0);
        }
        return command.run(Arguments.of(parsed), user.get());
    }

    /** Only the command in use is built, to keep start-up short. */
    private static Subcommand subcommand(String name) {
        return switch (name) {
            case "run" -> new RunCommand();
            case "exec" -> new ExecCommand();
            case "mcp" -> new McpCommand();
            case "proxy" -> new ProxyCommand();
            case "explain" -> new ExplainCommand();
            case "doctor" -> new DoctorCommand();
            default -> SmallCommands.named(name);
        };
    }

    /** The commands that the help lists. */
    static List<Syntax> commands() {
        return COMMANDS.stream().map(name -> subcommand(name).syntax()).toList();
    }

    /** The syntax of {@code cordon} itself, with those commands below it. */
    static Syntax root() {
        Syntax root = new Syntax("cordon", "Runs a coding agent, or any command, with least privilege.")
                .flag("Print the version.", "-V", "--version")
                .examples("""
# Check this host, and then run a project's tests in the sandbox.
cordon doctor
cordon run -- npm test
# See a command's options and examples.
cordon exec --help
""");
        root.spec().usageMessage().customSynopsis("cordon COMMAND [OPTION]...");
        COMMANDS.forEach(name ->
                root.spec().addSubcommand(name, subcommand(name).syntax().spec()));
        return root;
    }

    static String version() {
        return "cordon " + versionNumber();
    }

    static String versionNumber() {
        return String.valueOf(Cordon.class.getPackage().getImplementationVersion());
    }

    private static Outcome overview(List<String> arguments) {
        Syntax root = root();
        ParseResult parsed = Parsers.literal(root.spec()).parseArgs(arguments.toArray(new String[0]));
        if (parsed.hasMatchedOption("--version")) {
            Output.line(version());
        } else if (parsed.isUsageHelpRequested()) {
            Output.line(root.help());
        } else {
            return Outcome.failed("name a command first: " + String.join(", ", COMMANDS) + ". See `cordon --help`.");
        }
        return Outcome.exited(0);
    }

    private static String describe(ParameterException error) {
        String help = " See `" + error.getCommandLine().getCommandName() + " --help`.";
        if (error instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().getFirst().replaceFirst("(?s)=.*", "");
            CommandSpec spec = error.getCommandLine().getCommandSpec();
            Set<String> known = new TreeSet<>(
                    word.startsWith("-")
                            ? spec.optionsMap().keySet()
                            : spec.subcommands().keySet());

            return known.isEmpty()
                    ? "a word stands alone. Each value follows its option, in quotes if it has spaces." + help
                    : "\"" + word + "\" is not known. " + Spelling.suggest(word, known) + help;
        }
        return error.getMessage() + "." + help;
    }
}
