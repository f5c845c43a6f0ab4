package dev.cordon.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cordon.policy.CordonException;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Outcome;
import dev.cordon.sandbox.Sandbox;
import dev.cordon.sandbox.SandboxBuilder;
import dev.cordon.sandbox.SandboxedProcess;
import dev.cordon.sandbox.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Java API, used in the test's own JVM. */
class LibraryTest extends Scene {
    private SandboxBuilder builder() {
        return Sandbox.builder(work);
    }

    private static Command bash(String script) {
        return new Command("bash", "-c", script);
    }

    private static String output(SandboxedProcess process) throws Exception {
        Result result = finish(process).assertOk();
        return result.out();
    }

    /** Does the same in sandboxes of their own and in a session. */
    private void bothWays(SandboxBuilder builder, ThrowingConsumer<Function<Command, SandboxedProcess>> check) {
        Sandbox sandbox = builder.build();
        check.accept(sandbox::start);
        try (Session session = sandbox.open()) {
            check.accept(session::start);
        }
        assertThat(work.resolve(".codex")).doesNotExist();
    }

    @Test
    void aCommandIsAProcess() throws Exception {
        write(work.resolve("sub/plain"), "echo no first line").toFile().setExecutable(true);
        bothWays(builder().env("A=1").env("JAVA_TOOL_OPTIONS=-XX:+NoSuchOption"), start -> {
            SandboxedProcess process = start.apply(new Command(
                            "bash", "-c", "cat; echo \"$A$B $PWD $0\"; echo error >/dev/stderr; exit 3", "\u00e9 \"'")
                    .directory(Path.of("sub"))
                    .environment("B", "2"));
            assertThat(process.waitFor(10, TimeUnit.MILLISECONDS)).isFalse();
            assertThatThrownBy(process::exitValue).isInstanceOf(IllegalThreadStateException.class);
            process.getOutputStream().write("in ".getBytes(UTF_8));
            assertThat(finish(process)).isEqualTo(new Result(3, "in 12 " + work + "/sub \u00e9 \"'\n", "error\n"));
            assertThat(output(start.apply(
                            bash("echo a; echo b >&2; ls /proc/self/fd | wc -l").redirectErrorStream())))
                    .isEqualTo("a\nb\n4\n");
            assertThat(output(start.apply(new Command("./plain").directory(work.resolve("sub")))))
                    .isEqualTo("no first line\n");
            assertThat(start.apply(new Command("absent")).outcome())
                    .isEqualTo(Outcome.notFound("absent: command not found"));
            assertThat(start.apply(new Command("./sub")).waitFor()).isEqualTo(126);
        });
    }

    @Test
    void thePolicyHoldsAndItsDenialsAreNamed() throws Exception {
        write(work.resolve("a.env"), "secret");
        write(work.resolve(".git/config"), "");
        try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            String connect = "(: >/dev/tcp/127.0.0.1/" + server.getLocalPort() + ") 2>/dev/null";
            bothWays(builder().deny("*.env"), start -> {
                for (int time = 0; time < 2; time++) {
                    SandboxedProcess process = start.apply(
                            bash("cat a.env; touch own ../outside/x .git/x; " + connect + " || echo refused"));
                    assertThat(output(process)).isEqualTo("refused\n");
                    assertThat(process.denials())
                            .last()
                            .asString()
                            .contains("--allow-host localhost:" + server.getLocalPort());
                }
                SandboxedProcess innocent = start.apply(new Command("true"));
                assertThat(innocent.waitFor()).isZero();
                assertThat(innocent.denials()).isEmpty();
            });
            assertThat(namesIn(outside)).isEmpty();
            assertThat(namesIn(work.resolve(".git"))).containsExactly("config");
            assertThat(work.resolve("own")).exists();
            bothWays(
                    builder().allowHost("localhost:" + server.getLocalPort()).write(outside.toString()),
                    start -> assertThat(output(start.apply(bash("touch ../outside/x && " + connect + " && cat a.env"))))
                            .isEqualTo("secret"));
        }
    }

    @Test
    void eachStartSeesTheFilesAsTheyAreThen() throws Exception {
        Sandbox sandbox = builder().deny("**/*.env").build();
        write(work.resolve("plain"), "shown");
        assertThat(output(sandbox.start(bash("cat plain")))).isEqualTo("shown");
        write(work.resolve("later/a.env"), "secret");
        assertThat(output(sandbox.start(bash("cat later/a.env; cat plain")))).isEqualTo("shown");
    }

    @Test
    void aCommandEndsWithItsChildrenWhenToldOrOutOfTime() {
        bothWays(builder(), start -> {
            List<Consumer<SandboxedProcess>> ways =
                    List.of(Process::destroy, Process::destroyForcibly, SandboxedProcess::close);
            for (Consumer<SandboxedProcess> end : ways) {
                SandboxedProcess process =
                        start.apply(bash("set -m; (trap '' TERM; echo ready; exec sleep 620) & wait"));
                assertThat(readLine(process)).isEqualTo("ready");
                end.accept(process);
                assertThat(process.waitFor()).isEqualTo(end.equals(ways.getFirst()) ? 143 : 137);
                host("while pgrep -f '^sleep 620'; do sleep 0.02; done").assertOk();
            }
            assertThat(start.apply(new Command("sleep", "600").timeout(Duration.ofMillis(50)))
                            .outcome())
                    .isEqualTo(Outcome.timedOut(Duration.ofMillis(50)));
        });
    }

    @Test
    void aSessionsServerAnswersTheNextCommandAndEndsWithIt() throws Exception {
        Sandbox sandbox = builder().build();
        Session session = sandbox.open();
        // The server logs each request to a pipe that nobody reads any more.
        String port = output(session.start(bash("""
                cd $TMPDIR; echo shared >note; mkfifo first
                python3 -u -m http.server --bind 127.0.0.1 0 >first &
                grep -m1 -oP 'port \\K\\d+' first
                """))).strip();
        Command fetch = bash("curl -fsS 127.0.0.1:" + port + "/note && cat $TMPDIR/note");
        assertThat(output(session.start(fetch))).isEqualTo("shared\nshared\n");
        assertThat(finish(sandbox.start(fetch)).err()).startsWith("curl: (7)");
        assertThat(session.start(bash("pkill -P 1 java; kill $PPID; kill 0")).waitFor())
                .isEqualTo(143);
        assertThat(output(session.start(fetch))).startsWith("shared");
        SandboxedProcess running = session.start(new Command("sleep", "600"));
        session.close();
        assertThat(running.waitFor()).isEqualTo(137);
        assertThat(processesMatching("http[.]server")).isEmpty();
        assertThat(namesIn(work)).isEmpty();
        assertThat(session.whyEnded()).hasValue("the session has ended, since it was closed.");
        assertThatThrownBy(() -> session.start(fetch))
                .isInstanceOf(CordonException.class)
                .hasMessageContaining("Open another");
    }

    @Test
    void manyThreadsShareOneAndTheHostJvmStaysAsItWas() throws Exception {
        String state =
                "cat /proc/%d/{limits,task/*/status} 2>/dev/null | grep -E '^(Max|Seccomp|NoNewPrivs|Cap|Umask|SigIgn)' | sort -u"
                        .formatted(ProcessHandle.current().pid());
        // The thread that carried an earlier sandbox's filter may still be on its way out.
        String settled = "while grep -qsx cordon-monitor /proc/%d/task/*/comm; do sleep 0.05; done; "
                .formatted(ProcessHandle.current().pid());
        String before = host(settled + state).out();
        bothWays(builder(), start -> {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                List<CompletableFuture<SandboxedProcess>> started = IntStream.range(0, 16)
                        .mapToObj(i -> CompletableFuture.supplyAsync(
                                () -> {
                                    Thread.currentThread().interrupt();
                                    return start.apply(bash("cat; echo " + i));
                                },
                                threads))
                        .toList();
                for (int i = 0; i < started.size(); i++) {
                    assertThat(output(started.get(i).join())).isEqualTo(i + "\n");
                }
            }
        });
        host(settled + "until [ \"$(" + state + ")\" = '" + before.stripTrailing()
                + "' ] || [ $SECONDS -ge 30 ]; do sleep 0.05; done");
        assertThat(host(state).out()).contains("NoNewPrivs").isEqualTo(before);
        assertThat(write(outside.resolve("by-the-host"), "")).exists();
    }

    @Test
    void aWaitingVirtualThreadHoldsUpNoOtherAndAWriteEndsWithTheCommand() throws Exception {
        try (Session session = builder().build().open();
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<SandboxedProcess> processes = new ArrayList<>();
            List<CompletableFuture<Throwable>> writes = new ArrayList<>();
            for (int i = 0; i <= Runtime.getRuntime().availableProcessors(); i++) {
                SandboxedProcess process = session.start(bash("setsid sleep 600 <&0 & wait"));
                processes.add(process);
                var _ = threads.submit(() -> process.getInputStream().read());
                writes.add(CompletableFuture.supplyAsync(
                        () -> catchThrowable(() -> process.getOutputStream().write(new byte[1 << 20])), threads));
            }
            threads.submit(() -> processes.forEach(Process::destroy)).get();
            writes.forEach(write -> assertThat(write.join()).isInstanceOf(IOException.class));
        }
    }

    /** Exits while commands run and others start. */
    static final class Exiting {
        public static void main(String[] arguments) {
            Sandbox sandbox = Sandbox.builder(Path.of("")).build();
            sandbox.start(new Command("sleep", "640"));
            Thread.ofPlatform().daemon().start(() -> {
                while (true) {
                    sandbox.start(new Command("sleep", "640"));
                }
            });
            sandbox.start(new Command("sleep", "640"));
        }
    }

    @Test
    void nothingOutlastsTheJvm() throws Exception {
        run("java", "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), Exiting.class.getName())
                .assertOk();
        assertThat(processesMatching("^sleep 640")).isEmpty();
        assertThat(namesIn(work)).isEmpty();
    }

    @Test
    void badInputIsRefusedWithItsCure() throws Exception {
        assertThatThrownBy(() -> builder().profile("workspace").build()).hasMessageContaining(":workspace");
        assertThatThrownBy(() -> builder().timeout(Duration.ZERO)).hasMessageContaining("between 1ms");
        Sandbox sandbox = builder().deny(outside.toString()).build();
        assertThatThrownBy(() -> sandbox.start(new Command("true").directory(outside)))
                .hasMessageContaining("not a directory that");
        assertThatThrownBy(() -> sandbox.start(new Command("echo", "a\0"))).hasMessageContaining("NUL");
        assertThat(namesIn(work)).isEmpty();
    }

    @Test
    @Tag("not-for-root")
    @Tag(NOT_FOR_LANDLOCK)
    void tenThousandCommandsLeaveNothing() throws Exception {
        Process program = start(
                "java",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Leaks.class.getName(),
                work.toString(),
                "10000",
                "100");
        program.waitFor();
        assertThat(finish(program).assertOk().out().lines().skip(2)).hasSize(2).allSatisfy(row -> {
            assertThat(row).contains("| 0 | 0 | 0 | 0 |");
            assertThat(Integer.parseInt(row.split("\\|", -1)[6].strip()))
                    .as("KB of heap")
                    .isLessThan(500);
        });
    }
}
