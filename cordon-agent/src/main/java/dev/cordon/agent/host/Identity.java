package dev.cordon.agent.host;

import dev.cordon.agent.Job;
import dev.cordon.agent.Settings;
import dev.cordon.agent.Strategy;
import dev.cordon.agent.admin.Account;
import dev.cordon.agent.admin.Sudo;
import dev.cordon.agent.admin.SystemPrograms;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.SystemPaths;
import dev.cordon.policy.User;
import dev.cordon.sandbox.GitSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The account and privileges that a job's host must have. */
public final class Identity {
    private static final List<String> POWERLESS =
            List.of("--no-new-privs", "--bounding-set=-all", "--inh-caps=-all", "--ambient-caps=-all");

    private final Strategy strategy;
    private final Optional<Account> other;
    private final Sudo sudo;

    public Identity(Job job, Sudo sudo) {
        this.strategy = job.strategy();
        this.sudo = sudo;
        this.other = strategy == Strategy.UNPRIVILEGED_USER ? Optional.of(account(job.settings())) : Optional.empty();
    }

    private static Account account(Settings settings) {
        if (SystemPaths.WINDOWS) {
            throw new CordonException(
                    "on Windows the agent has an account of its own under every strategy but unsafe. Remove "
                            + settings.label("--safety-strategy") + ".");
        }
        String name = settings.text("--codex-user").strip();
        String label = settings.label("--codex-user");
        Account account = Account.named(name)
                .orElseThrow(() -> new CordonException(label + ": there is no account \"" + name
                        + "\". Create it first, as with: sudo useradd --system --create-home NAME"));
        if (account.uid() == 0) {
            throw new CordonException(label + ": " + name + " is root. Name an account without privileges.");
        }
        return account;
    }

    /** Jobs whose identities have the same name can share a host. */
    public String name() {
        return other.map(account -> "user-" + account.uid())
                .orElse(strategy == Strategy.DROP_SUDO ? "groupless" : "own");
    }

    /** The account that the agent runs as, if that is not this process's. */
    public Optional<Account> other() {
        return other;
    }

    /** The user as the agent's account sees it. The invoker's home stays, so that its credential stores are hidden too. */
    public User adapt(User invoker) {
        if (other.isEmpty()) {
            return invoker;
        }
        Account account = other.get();
        return new User(invoker.directory(), invoker.home(), invoker.environment())
                .withoutVariables(name -> name.matches("XDG_.*_HOME|XDG_RUNTIME_DIR|TMPDIR"))
                .withVariable("HOME", account.home().toString())
                .withVariable("USER", account.name())
                .withVariable("LOGNAME", account.name());
    }

    /** The job as the agent's account runs it. */
    public Job adapt(Job job) {
        if (other.isEmpty()) {
            return job;
        }

        List<String> variables = new ArrayList<>();
        Map<String, String> forGit = new HashMap<>();
        GitSettings.waiveOwnership(forGit);
        forGit.forEach((name, value) -> variables.add(name + "=" + value));
        variables.addAll(job.settings().values("--env"));
        return job.with(adapt(job.user())).with(Settings.NONE.with("--env", variables));
    }

    private boolean isChanged() {
        return other.isPresent() || (strategy == Strategy.DROP_SUDO && sudo.canBeDropped());
    }

    /** The words before the host's own command. Its own session keeps it from the terminal, and sudo from making one. */
    List<String> prefix() {
        if (SystemPaths.WINDOWS) {
            return List.of();
        }
        List<String> words = new ArrayList<>(List.of(SystemPrograms.path("setsid"), "--wait"));
        if (isChanged()) {
            Account account = other.orElseGet(Account::own);
            List<String> setpriv = new ArrayList<>(List.of(
                    SystemPrograms.path("setpriv"),
                    "--reuid=" + account.uid(),
                    "--regid=" + account.gid(),
                    other.isPresent() ? "--init-groups" : "--clear-groups"));
            setpriv.addAll(POWERLESS);
            words.addAll(sudo.asRoot(setpriv, "run the agent as " + account.name()));
        }
        return List.copyOf(words);
    }

    /** Reads the privileges back from the host's {@code /proc/self/status}. */
    void verify(Supplier<String> ask) {
        if (!isChanged()) {
            return;
        }
        String status = ask.get();
        List<String> expected = new ArrayList<>(List.of(
                "NoNewPrivs:\t1",
                "CapPrm:\t0+",
                "CapBnd:\t0+",
                "Uid:(\t" + other.orElseGet(Account::own).uid() + "){4}"));
        if (other.isEmpty()) {
            expected.add("Groups:\\s*");
        }
        for (String line : expected) {
            if (status.lines().noneMatch(Pattern.compile(line).asMatchPredicate())) {
                throw new CordonException("the agent's process failed its check ("
                        + line.substring(0, line.indexOf(':')) + "). Check that setpriv is the one from util-linux.");
            }
        }
    }

    CordonException explainFailure(String output) {
        return new CordonException(
                other.map(account -> "the account " + account.name() + " cannot run Cordon (" + output
                                + "). It must be able to read " + SystemPrograms.cordon()
                                + " and the workspace. Let it in first, for example with: sudo usermod -aG "
                                + Account.own().gid() + " " + account.name())
                        .orElse("the process that holds the key did not start (" + output + "). Run `cordon doctor`."));
    }
}
