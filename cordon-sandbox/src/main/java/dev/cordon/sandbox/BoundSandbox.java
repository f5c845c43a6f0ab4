package dev.cordon.sandbox;

import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Decision;
import dev.cordon.policy.Guard;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.User;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.Gaps;
import dev.cordon.sandbox.survey.LinkResolver;
import dev.cordon.sandbox.survey.Survey;
import dev.cordon.sandbox.survey.Trust;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A policy bound to the files that existed at one moment, for those parts of Cordon that ask about them or vary the policy. */
public final class BoundSandbox {
    private final Backend backend;
    private final Policy asked;
    private final Survey survey;
    private final Trust trust;

    private BoundSandbox(Backend backend, Policy asked, Survey survey) {
        this.asked = asked;
        this.backend = backend;
        this.survey = survey;
        this.trust = new Trust(survey.policy(), backend.files());
    }

    /** Binds a policy to the files that exist now. Changes nothing on the host. */
    public static BoundSandbox of(Policy policy) {
        return of(policy, Backend.of(WindowsMode.ELEVATED));
    }

    public static BoundSandbox of(Policy policy, Backend backend) {
        List<Guard> guards = new ArrayList<>();
        LinkResolver links = new LinkResolver(backend.files());
        Installation.paths()
                .forEach(path ->
                        guards.add(Guard.seal(links.resolve(path).target(), Access.READ, "Cordon's installation")));
        guards.addAll(backend.guards(policy));
        Policy guarded = policy.with(List.of(), guards);
        return new BoundSandbox(backend, guarded, Survey.of(guarded, backend.files()));
    }

    /** Whether a path ends in a directory, or passes through a link there, so that the directory's content decides it. */
    public static boolean touches(Path path, Path directory) {
        LinkResolver resolver =
                new LinkResolver(Backend.of(WindowsMode.ELEVATED).files());
        Path real = resolver.resolve(directory).target();
        LinkResolver.Resolved resolved = resolver.resolve(path);
        return resolved.target().startsWith(real)
                || resolved.links().stream().anyMatch(link -> link.path().startsWith(real));
    }

    /** The policy as it will be enforced: with real paths, the matches of its globs, and all guards. */
    public Policy policy() {
        return survey.policy();
    }

    /** A sandbox for a variant of {@link #policy}, without a new look at the files. Added paths must be real ones. */
    public BoundSandbox adjusted(Policy variant) {
        return new BoundSandbox(backend, asked, survey.adjusted(variant));
    }

    /** The configuration files whose credentials the command does not get. */
    public Set<Path> scrubbedFiles() {
        return survey.substitutes().keySet();
    }

    /** The directories in which the command's writes last for the run only. */
    public List<Path> caches() {
        return survey.caches();
    }

    /** Where an absolute path leads on the host, even if nothing is there. */
    public Path realPath(Path path) {
        return trust.real(path);
    }

    /** Whether an absolute path passes through a link that a checkout or a sandboxed command could have made. */
    public boolean passesUntrustedLink(Path path) {
        return trust.passesUntrustedLink(path);
    }

    /** The directories of the command's PATH that no checkout or sandboxed command can fill. */
    public String trustedSearchPath() {
        return new User(policy().workspace(), policy().user().home(), policy().environment())
                .searchPath().stream()
                        .filter(trust::isTrusted)
                        .map(NativeText::of)
                        .collect(Collectors.joining(File.pathSeparator));
    }

    /** A program on the user's PATH, leaving out the workspace and whatever else the policy lets commands write. */
    public Optional<Path> findTrustedProgram(String... names) {
        return trust.findProgram(names);
    }

    /** A port for {@link Command#serve}: this one where the sandbox has its own loopback, and else one that is free. */
    public ServicePort reserve(int port) {
        return backend.reserve(port);
    }

    /** Starts a command in a fresh sandbox. */
    public SandboxedProcess start(Command command) {
        return new SandboxedProcess(() -> execute(command));
    }

    Execution execute(Command command) {
        requireVisibleWorkspace();
        Path directory = realPath(command.directoryUnder(policy()));
        if (backend.files().kind(directory) != FileKind.DIRECTORY
                || !policy().paths().access(directory).showsHost()) {
            throw Command.noDirectory(directory);
        }
        return backend.start(survey.adjusted(command.adjust(policy())), command);
    }

    SharedExecution open() {
        requireVisibleWorkspace();
        return backend.open(survey, new Gaps(survey, asked, backend.files()));
    }

    private void requireVisibleWorkspace() {
        Decision workspace = policy().paths().decide(policy().workspace());
        if (!workspace.access().showsHost()) {
            throw new CordonException(
                    "the policy hides the workspace " + policy().workspace() + " (" + workspace.reason()
                            + "). Grant \":workspace_roots\" in the profile, or choose another directory with -C.");
        }
    }
}
