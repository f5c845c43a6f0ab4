package dev.cordon.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Version 2, on plain directories. The acceptance tests use whichever version the machine has. */
class ControlGroupTest {
    @TempDir
    Path mount;

    @Test
    void theGroupGoesBelowTheOwnOneOrBesideItAndNoHigher() throws IOException {
        Files.createDirectories(mount.resolve("slice/scope/inner"));
        Files.writeString(mount.resolve("slice/cgroup.subtree_control"), "cpu memory\n");
        Files.writeString(mount.resolve("slice/cgroup.procs"), "");
        Path planned = mount.resolve("slice/run");
        assertThat(plan("memory", "/slice")).contains(new ControlGroup(planned, true, Optional.empty()));
        assertThat(plan("memory", "/slice/scope"))
                .contains(new ControlGroup(planned, true, Optional.of(mount.resolve("slice/scope"))));
        assertThat(plan("memory", "/slice/scope/inner")).isEmpty();
        assertThat(plan("pids", "/slice/scope")).isEmpty();
    }

    private Optional<ControlGroup> plan(String controller, String own) {
        return ControlGroup.plan(
                controller,
                "run",
                "0::" + own + "\n",
                List.of(new HostMount("0:1", Path.of("/"), mount, "cgroup2", List.of())));
    }
}
