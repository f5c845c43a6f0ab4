package dev.cordon.sandbox;

import dev.cordon.policy.CordonException;
import dev.cordon.policy.Guard;
import dev.cordon.policy.Policy;
import dev.cordon.policy.SystemPaths;
import dev.cordon.policy.User;
import dev.cordon.sandbox.doctor.Doctor;
import dev.cordon.sandbox.linux.LinuxSandbox;
import dev.cordon.sandbox.macos.MacSandbox;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.Gaps;
import dev.cordon.sandbox.survey.Survey;
import dev.cordon.sandbox.windows.WindowsSandbox;
import java.util.List;
import java.util.Optional;

/** What an operating system contributes to a {@link BoundSandbox}. */
public interface Backend {
    /** This host's. */
    static Backend of(WindowsMode mode) {
        CurrentProcess.requireSupportedSystem();
        return SystemPaths.WINDOWS
                ? WindowsSandbox.of(mode)
                : SystemPaths.MACOS ? new MacSandbox() : new LinuxSandbox();
    }

    FileView files();

    /** What every policy must keep from commands on this system. */
    List<Guard> guards(Policy policy);

    PrivateDirectory createPrivateDirectory();

    /** See {@link BoundSandbox#reserve}. */
    ServicePort reserve(int port);

    Execution start(Survey survey, Command command);

    /** Opens a sandbox for many commands. */
    default SharedExecution open(Survey survey, Gaps gaps) {
        throw new CordonException("only Linux has sessions. Start each command with Sandbox.start.");
    }

    /** Which mechanism the last start used and why, where this system has a choice. */
    default Optional<String> description() {
        return Optional.empty();
    }

    /** Tries each boundary against files and listeners of its own. */
    List<Doctor.Finding> examine(User user);
}
