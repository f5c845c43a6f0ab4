package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.S_IFIFO;

import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Denial;
import dev.cordon.policy.Guard;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.SystemPaths;
import dev.cordon.policy.User;
import dev.cordon.sandbox.Backend;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Execution;
import dev.cordon.sandbox.PrivateDirectory;
import dev.cordon.sandbox.ServicePort;
import dev.cordon.sandbox.SharedExecution;
import dev.cordon.sandbox.Threads;
import dev.cordon.sandbox.doctor.Doctor;
import dev.cordon.sandbox.doctor.UnixChecks;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.Gaps;
import dev.cordon.sandbox.survey.RememberedKinds;
import dev.cordon.sandbox.survey.Survey;
import dev.cordon.sandbox.survey.Trust;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The entry of both Linux backends. It tries bubblewrap, and takes Landlock where the host will not have that. */
public final class LinuxSandbox implements Backend {
    /** The variable that allows only one of the two. */
    public static final String CHOICE = "CORDON_LINUX_SANDBOX";

    private final HostFiles files = new HostFiles();

    /** Set once bubblewrap is known to be out of the question. */
    private volatile @Nullable String whyLandlock;

    @Override
    public FileView files() {
        return files;
    }

    @Override
    public List<Guard> guards(Policy policy) {
        List<Guard> guards = new ArrayList<>();
        guards.add(Guard.seal(RunDirectory.base(), Access.DENY, "Cordon's state"));
        for (HostMount mount : HostMount.all()) {
            if (mount.type().equals("proc") && !mount.point().startsWith(SystemPaths.PROC)) {
                guards.add(Guard.seal(mount.point(), Access.DENY, "the host's processes"));
            } else if (mount.type().startsWith("cgroup") && policy.limits().capsResources()) {
                guards.add(Guard.seal(mount.point(), Access.READ, "it holds the run's caps"));
            }
        }
        guards.addAll(servicePipes(Path.of("/run")));
        policy.user().pathVariable("XDG_RUNTIME_DIR").ifPresent(runtime -> guards.addAll(servicePipes(runtime)));
        return guards;
    }

    /** A read-only mount does not close a named pipe, and services such as init take commands through one. */
    private List<Guard> servicePipes(Path directory) {
        List<Guard> guards = new ArrayList<>();
        for (FileView.Child child : files.list(directory).orElse(List.of())) {
            if (child.kind() == FileKind.SPECIAL) {
                Path path = directory.resolve(NativeText.toPath(child.name()));
                if (Stat.of(path).is(S_IFIFO)) {
                    guards.add(new Guard(path, Access.DENY, false, "a service's named pipe"));
                }
            }
        }
        return guards;
    }

    /** Starts linking native calls, which takes a while, so that other start-up work can overlap it. */
    public static void warmUp() {
        Threads.detach("cordon-warm-up", Privilege::currentUid);
    }

    @Override
    public PrivateDirectory createPrivateDirectory() {
        return RunDirectory.create();
    }

    @Override
    public ServicePort reserve(int port) {
        return new ServicePort(port, Optional.empty());
    }

    @Override
    public List<Doctor.Finding> examine(User user) {
        return UnixChecks.examine(user, this, RunDirectory::deleteTree);
    }

    @Override
    public Execution start(Survey survey, Command command) {
        return start(survey, command, Optional.empty());
    }

    @Override
    public SharedExecution open(Survey survey, Gaps gaps) {
        return SharedSandbox.open(survey, gaps, this);
    }

    /** {@code input} takes the place of the command's own. */
    LinuxProcess start(Survey survey, Command command, Optional<Fd> input) {
        OwnSignals.awaitTaken();
        String asked = survey.policy()
                .user()
                .environment()
                .getOrDefault(CHOICE, "")
                .strip()
                .toLowerCase(Locale.ROOT);
        if (!List.of("", "bubblewrap", "landlock").contains(asked)) {
            throw new CordonException(CHOICE + " must be bubblewrap or landlock. Change it, or unset it.");
        }
        if (asked.equals("landlock")) {
            Landlock.fault().ifPresent(fault -> {
                throw new CordonException(CHOICE + " asks for Landlock, but " + fault);
            });
            whyLandlock = CHOICE + " asks for it";
        }
        try {
            if (whyLandlock == null) {
                return startInBubblewrap(survey, command, input);
            }
        } catch (StartFailure.NoBubblewrap refusal) {
            Optional<String> fault = asked.isEmpty() ? Landlock.fault() : Optional.of(CHOICE + " rules that out.");
            if (fault.isPresent()) {
                throw new CordonException(refusal.getMessage() + " Landlock could take its place, but " + fault.get());
            }
            whyLandlock = refusal.reason;
        }
        return new LandlockLaunch(survey, files, command, new StandardStreams(input)).start();
    }

    @Override
    public Optional<String> description() {
        return Optional.of(
                whyLandlock == null
                        ? "bubblewrap, since it works here"
                        : "Landlock (version " + Landlock.VERSION + "), since " + whyLandlock);
    }

    private LinuxProcess startInBubblewrap(Survey survey, Command command, Optional<Fd> input) {
        Path bwrap = new Trust(survey.policy(), RememberedKinds.of(files))
                .findProgram("bwrap")
                .orElseThrow(() -> new StartFailure.NoBubblewrap(
                        "bubblewrap is not installed",
                        "bubblewrap (bwrap) is not on PATH, outside the workspace and other writable directories. "
                                + "Install it, for example with: sudo apt-get install bubblewrap."));
        List<HostMount> mounts = HostMount.all();
        // A layer would hide what is mounted in the cache.
        List<Path> caches = new ArrayList<>(survey.caches());
        caches.removeIf(cache -> mounts.stream()
                .anyMatch(mount ->
                        mount.point().startsWith(cache) && !mount.point().equals(cache)));
        List<Denial> unwritable = new ArrayList<>();
        while (true) {
            try {
                return new Launch(
                                survey.withCaches(caches),
                                files,
                                bwrap,
                                command,
                                new StandardStreams(input),
                                unwritable)
                        .start();
            } catch (LateMounts.LayerFailure failure) {
                // Without its layer a cache is read-only, which allows less.
                caches.remove(failure.cache);
                unwritable.add(RefusedWrite.inCache(failure.cache, " (" + failure.getMessage() + ")"));
            }
        }
    }
}
