package dev.cordon.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What every acceptance test starts with: a workspace, a home and a directory outside both, and ways to run things. */
abstract class Scene {
    static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    /** Whether Cordon must use Landlock, since this host refuses user namespaces or it is told to. */
    static final boolean LANDLOCK = System.getenv("TEST_LANDLOCK") != null;

    /** Marks what only bubblewrap's mounts and namespaces give. */
    static final String NOT_FOR_LANDLOCK = "not-for-landlock";

    record Result(int code, String out, String err) {
        Result assertOk() {
            assertThat(code)
                    .as("exit code, with stdout %s and stderr %s", out, err)
                    .isZero();
            return this;
        }

        /** Cordon itself said no, in one line. */
        void assertRefused(String... parts) {
            assertThat(err).startsWith("cordon: ").contains(parts).hasLineCount(1);
            assertThat(code).isEqualTo(125);
        }
    }

    Path root;
    Path work;
    Path home;
    Path outside;
    final Map<String, String> environment = new HashMap<>();
    private final List<Process> started = new ArrayList<>();

    @BeforeEach
    void setScene() throws IOException {
        assertThat(Path.of("/run/throwaway-host"))
                .as("these tests change the host; use scripts/test")
                .exists();
        root = Files.createTempDirectory(Path.of("/var/tmp"), "scene");
        work = Files.createDirectory(root.resolve("work"));
        home = Files.createDirectory(root.resolve("home"));
        outside = Files.createDirectory(root.resolve("outside"));
        environment.putAll(Map.of("PATH", System.getenv("PATH"), "HOME", home.toString(), "LANG", "C.UTF-8"));
        for (String name : List.of("CORDON_TEST_KERNEL", "CORDON_LINUX_SANDBOX")) {
            Optional.ofNullable(System.getenv(name)).ifPresent(value -> environment.put(name, value));
        }
        write(home.resolve(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
    }

    @AfterEach
    void endWhatWasStarted() throws InterruptedException {
        for (Process process : started) {
            process.destroyForcibly().waitFor();
        }
    }

    Process start(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(work.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        started.add(builder.start());
        return started.getLast();
    }

    /** Waits for the process, and for everything that holds its output open. */
    static Result finish(Process process) throws Exception {
        process.getOutputStream().close();
        CompletableFuture<String> out = readAll(process.getInputStream());
        CompletableFuture<String> err = readAll(process.getErrorStream());
        return new Result(process.onExit().get(240, SECONDS).exitValue(), out.get(30, SECONDS), err.get(30, SECONDS));
    }

    private static CompletableFuture<String> readAll(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        // Under Wine, readAllBytes fails on asking a pipe for its size.
                        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                        stream.transferTo(bytes);
                        return bytes.toString(UTF_8);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                work -> Thread.ofPlatform().daemon().start(work));
    }

    Result run(String... command) throws Exception {
        return finish(start(command));
    }

    /** Runs a bash script on the host, in the workspace. */
    Result host(String script) throws Exception {
        return run("bash", "-c", script);
    }

    /** Runs a bash script in the sandbox. */
    Result inside(String script, String... options) throws Exception {
        return finish(startInside(script, options));
    }

    Process startInside(String script, String... options) throws IOException {
        return start(concat(concat(new String[] {"cordon", "run"}, options), "--", "bash", "-c", script));
    }

    /** Starts a script in the sandbox, which then goes on only when its input is closed. */
    Process startPaused(String thenScript, String... options) throws IOException {
        Process process = startInside("echo ready; cat >/dev/null; " + thenScript, options);
        assertThat(readLine(process)).isEqualTo("ready");
        return process;
    }

    /** Asserts that each attempt fails in a sandbox in which a control succeeds. */
    void assertAllFail(List<String> attempts, String... options) throws Exception {
        StringBuilder script = new StringBuilder();
        for (int i = 0; i < attempts.size(); i++) {
            script.append("if (%s) >/dev/null; then echo 'attempt %d worked'; fi\n".formatted(attempts.get(i), i));
        }
        Result result = inside(script + "c=$(mktemp /tmp/control.XXXXXX) && echo control >$c && cat $c", options)
                .assertOk();
        assertThat(result.err()).doesNotContain("command not found", "syntax error", "SyntaxError");
        assertThat(result.out()).as("%s", attempts).isEqualTo("control\n");
    }

    /** Reads no further than the line, so that {@link #finish} gets the rest. */
    static String readLine(Process process) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = process.getInputStream().read();
                c >= 0 && c != '\n';
                c = process.getInputStream().read()) {
            line.append((char) c);
        }
        return line.toString();
    }

    static String[] concat(String[] first, String... more) {
        return Stream.concat(Stream.of(first), Stream.of(more)).toArray(String[]::new);
    }

    static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    /** Makes the workspace a Maven project whose parent lies in {@code repository}. {@code more} goes into the project's POM. */
    void writeMavenProject(Path repository, String more) throws IOException {
        String pom =
                "<project><modelVersion>4.0.0</modelVersion>%s<groupId>g</groupId><artifactId>%s</artifactId><version>1</version><packaging>pom</packaging></project>";
        String parent = "<parent><groupId>g</groupId><artifactId>parent</artifactId><version>1</version></parent>";
        write(repository.resolve("g/parent/1/parent-1.pom"), pom.formatted("", "parent"));
        write(work.resolve("pom.xml"), pom.formatted(parent + more, "child"));
    }

    void writeConfig(String toml) throws IOException {
        write(home.resolve(".codex/config.toml"), toml);
    }

    /** Makes this the body of the user's default profile. */
    void useProfile(String body) throws IOException {
        writeConfig("default_permissions = 'test'\n[permissions.test]\n" + body);
    }

    /** Puts a program first on the PATH. */
    Path installProgram(String name, String script) throws IOException {
        Path program = write(root.resolve("bin/" + name), "#!/bin/bash\n" + script);
        environment.put("PATH", program.getParent() + ":" + environment.get("PATH"));
        return Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    static String resource(String name) throws URISyntaxException {
        return Path.of(Scene.class.getResource("/" + name).toURI()).toString();
    }

    List<String> namesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    /** The ids of the host's live processes whose command line matches. */
    String processesMatching(String pattern) throws Exception {
        return run("pgrep", "-f", pattern).out();
    }
}
