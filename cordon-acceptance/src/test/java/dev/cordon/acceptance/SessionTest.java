package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cordon.policy.CordonException;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Sandbox;
import dev.cordon.sandbox.SandboxedProcess;
import dev.cordon.sandbox.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a session of the Java API ends by itself, and what it refuses. */
class SessionTest extends Scene {
    private Session open() {
        return Sandbox.builder(work).build().open();
    }

    private static Result bash(Session session, String script) throws Exception {
        return finish(session.start(new Command("bash", "-c", script)));
    }

    @Test
    void hooksThatTheHostMovesIntoTheWorkspaceEndIt() throws Exception {
        host("git init -q && mkdir hooks && git config include.path ../../outside/more")
                .assertOk();
        try (Session session = open()) {
            bash(session, "touch hooks/control").assertOk();
            write(outside.resolve("more"), "[core]\nhooksPath = hooks\n");
            assertThatThrownBy(() -> bash(session, "touch hooks/pre-commit"))
                    .isInstanceOf(CordonException.class)
                    .hasMessageContaining(work + "/hooks is new");
        }
        try (Session next = open()) {
            bash(next, "! touch hooks/pre-commit").assertOk();
        }
        assertThat(namesIn(work.resolve("hooks"))).containsExactly("control");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git -C nested config core.hooksPath hooks",
                "git -C nested config http.extraHeader secret",
                "git config user.name Other",
                "chmod +x .env"
            })
    void soDoesAnyOtherChangeThatASurveyWouldHeed(String change) throws Exception {
        host("git init -q && git config http.extraHeader secret && git init -q nested && touch .env")
                .assertOk();
        try (Session session = Sandbox.builder(work).deny(".env").build().open()) {
            bash(session, "touch nested/control && git init -q new").assertOk();
            bash(session, "true").assertOk();
            host(change).assertOk();
            assertThatThrownBy(() -> bash(session, "true"))
                    .isInstanceOf(CordonException.class)
                    .hasMessageContaining("Open another");
        }
    }

    @Test
    @Tag(NOT_FOR_LANDLOCK)
    void aLostMountEndsWhatRunsInTheBackground() throws Exception {
        write(work.resolve(".mcp.json"), "{}");
        try (Session session = open()) {
            bash(session, "sleep 650 &").assertOk();
            host("until pgrep -f '^sleep 650'; do sleep 0.02; done; sed -i s/x/y/ .mcp.json")
                    .assertOk();
            host("while pgrep -f '^sleep 650'; do sleep 0.02; done").assertOk();
            assertThat(session.whyEnded().orElseThrow()).contains("replaced or removed " + work + "/.mcp.json");
        }
    }

    @Test
    void aCommandThatStopsTheStarterIsKilledAllTheSame() throws Exception {
        try (Session session = open()) {
            SandboxedProcess process = session.start(
                    new Command(
                            "bash",
                            "-c",
                            "kill -STOP $PPID; until grep -q stopped /proc/$PPID/status; do :; done; echo ready; exec sleep 651"));
            assertThat(readLine(process)).isEqualTo("ready");
            assertThat(process.destroyForcibly().waitFor()).isEqualTo(137);
            assertThat(session.whyEnded().orElseThrow()).contains("could not be killed");
        }
        assertThat(processesMatching("^sleep 651")).isEmpty();
    }

    static final class Inheriting {
        public static void main(String[] arguments) throws InterruptedException {
            try (Session session = Sandbox.builder(Path.of("")).build().open()) {
                session.start(new Command("cat").inheritIO()).waitFor();
            } catch (CordonException e) {
                System.out.print(e.getMessage());
            }
        }
    }

    @Test
    void anInputThatCouldBeReopenedForWritingIsNotInherited() throws Exception {
        write(outside.resolve("input"), "text");
        String program = "java -XX:TieredStopAtLevel=1 -cp '%s' '%s'"
                .formatted(System.getProperty("java.class.path"), Inheriting.class.getName());
        assertThat(host("cat ../outside/input | " + program).out()).isEqualTo("text");
        assertThat(host(program + " <../outside/input").out()).contains("cannot inherit descriptor 0");
    }
}
