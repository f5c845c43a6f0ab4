package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The boundaries that every system's sandbox has, tried with Java alone. On Linux this runs with the other tests. The
 * Windows workflow runs it by itself, with the launcher's path in {@code CORDON}.
 */
@Tag(RunnerScene.NOT_FOR_ROOT)
class EverySystemTest {
    /** Prints whether the action in its arguments worked. */
    static final class Attempt {
        private Attempt() {}

        public static void main(String[] arguments) {
            try {
                switch (arguments[0]) {
                    case "write" ->
                        Files.writeString(
                                Files.createDirectories(Path.of(arguments[1])).resolve("made"), "");
                    case "read" -> Files.readString(Path.of(arguments[1]));
                    case "delete" -> Files.delete(Path.of(arguments[1]));
                    case "rename" -> Files.move(Path.of(arguments[1]), Path.of(arguments[1] + "-moved"));
                    case "connect" ->
                        new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1])).close();
                    default -> {
                        if (System.getenv(arguments[1]) == null) {
                            throw new IOException();
                        }
                    }
                }
                System.out.print("worked");
            } catch (IOException _) {
                System.out.print("failed");
            }
        }
    }

    @TempDir
    Path root;

    private boolean works(String verb, Object target, String... options) throws Exception {
        Path classes = Path.of(Attempt.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        ProcessBuilder builder = new ProcessBuilder(
                System.getenv().getOrDefault("CORDON", "cordon"), "run", "--read", classes.toString());
        builder.command().addAll(List.of(options));
        builder.command()
                .addAll(List.of(
                        "--",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:-UsePerfData",
                        "-cp",
                        classes.toString(),
                        Attempt.class.getName(),
                        verb,
                        target.toString()));
        builder.environment().putAll(Map.of("HOME", root.resolve("home").toString(), "SECRET", "x"));
        String said = Scene.finish(
                        builder.directory(root.resolve("work").toFile()).start())
                .assertOk()
                .out();
        assertThat(said).isIn("worked", "failed");
        return said.equals("worked");
    }

    @BeforeEach
    void makeFiles() throws IOException {
        for (String name : List.of(
                "work/file",
                "work/a.env",
                "work/.git/config",
                "work/nested/.git/config",
                "other/file",
                "home/.ssh/key")) {
            Scene.write(root.resolve(name), "");
        }
    }

    @Test
    void onlyTheWorkspaceIsWrittenEvenAfterARunInAnother() throws Exception {
        Path other = root.resolve("other");
        assertThat(works("write", other.resolve("first"), "-C", other.toString()))
                .isTrue();
        assertThat(works("write", other)
                        || works("delete", other.resolve("first/made"))
                        || works("write", "new", "-P", ":read-only"))
                .isFalse();
        assertThat(other.resolve("first/made")).exists();
        assertThat(other.resolve("made")).doesNotExist();
        assertThat(works("write", "new") && works("delete", "file")).isTrue();
    }

    @Test
    void protectedPlacesAreNeitherWrittenNorDeletedNorRenamed() throws Exception {
        assertThat(works("write", ".git")
                        || works("write", ".codex")
                        || works("delete", ".git/config")
                        || works("rename", ".git")
                        || works("rename", "nested"))
                .isFalse();
        assertThat(root.resolve("work/.git").toFile().list()).containsExactly("config");
        assertThat(root.resolve("work").toFile().list()).containsExactlyInAnyOrder("file", "a.env", ".git", "nested");
        assertThat(works("write", ".git", "--write", ".git") && works("rename", "file"))
                .isTrue();
    }

    @Test
    void secretsAreHiddenUnlessNamed() throws Exception {
        Path key = root.resolve("home/.ssh/key");
        assertThat(works("read", key, "--read", key.toString()) && works("variable", "SECRET", "--env", "SECRET"))
                .isTrue();
        assertThat(works("read", key) || works("variable", "SECRET") || works("read", "a.env", "--deny", "*.env"))
                .isFalse();
        assertThat(works("read", "a.env")).isTrue();
    }

    @Test
    void aHostsPortIsReachedOnlyWithTheNetworkOn() throws Exception {
        Path config = Scene.write(
                root.resolve("config.toml"), "[permissions.online]\nextends = ':workspace'\nnetwork.enabled = true\n");
        try (Listener listener = Listener.onPort()) {
            assertThat(works("connect", listener.port())).isFalse();
            assertThat(listener.callers()).isZero();
            assertThat(works("connect", listener.port(), "--config", config.toString(), "-P", "online"))
                    .isTrue();
            assertThat(listener.callers()).isOne();
        }
    }
}
