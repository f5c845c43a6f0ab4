package dev.cordon.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.cordon.policy.User;
import dev.cordon.sandbox.CurrentProcess;
import dev.cordon.sandbox.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The runs from which an install builds its ahead-of-time caches. They take the paths that users wait for, in a scratch
 * directory. There are several because the JVM loads all of one at start, and {@code run} has no use for Netty. A host
 * on which the sandbox cannot start still gets a cache for everything before that point.
 */
final class Training {
    private static final String CONFIG = """
            model = "example"
            default_permissions = "example"
            [permissions.example]
            extends = ":workspace"
            filesystem = { "~/private" = "deny", ":workspace_roots" = { "**/*.env" = "deny" } }
            [mcp_servers.example]
            command = "true"
            """;

    /** Stands in for Codex: one message to the executor, which echoes it, and one request to the proxy. */
    private static final String CODEX = """
            #!/bin/bash
            [ "$1" != exec-server ] || exec cat
            exec 3<>/dev/tcp/127.0.0.1/802 4<>/dev/tcp/127.0.0.1/801
            printf '%s\\r\\n' "GET $(sed -n 's/.*:802\\(.*\\)"/\\1/p' "$CODEX_HOME/environments.toml") HTTP/1.1" \\
              'Host: a' 'Connection: Upgrade' 'Upgrade: websocket' \\
              'Sec-WebSocket-Version: 13' 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==' '' >&3
            sed '/^.$/q' <&3
            printf '\\x81\\x9b\\0\\0\\0\\0{"method":"a","sandbox":{}}' >&3
            head -c 4 <&3
            printf '%s\\r\\n' 'POST /v1/responses HTTP/1.1' "Authorization: Bearer $CORDON_PROXY_TOKEN" \\
              'Connection: close' 'Content-Length: 2' '' '' >&4
            cat <&4
            """;

    /** It serves as the model's answer, and as GitHub's. */
    private static final String RESPONSE =
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n16\r\n{\"permission\":\"write\"}\r\n0\r\n\r\n";

    private Training() {}

    /** The arguments are {@code run}, {@code exec} or {@code action}, and an empty directory. */
    public static void main(String[] arguments) throws IOException {
        CurrentProcess.warmUp();
        CurrentProcess.arguments(Training.class, arguments);
        Cordon.execute(List.of("--version"));
        CurrentProcess.takeSignals();
        User user = createUser(Path.of(arguments[1]));
        if (arguments[0].equals("run")) {
            Cordon.execute(List.of("run", "-C", ".", "--env", "A=b", "--timeout", "1m", "--", "true"), () -> user);
            Cordon.execute(
                    List.of(
                            "run",
                            "--",
                            "sh",
                            "-c",
                            "mkdir made; cat a.env >made/a; touch made/a; realpath made/a; rm -r made"),
                    () -> user.withVariable("CORDON_LINUX_SANDBOX", "landlock"));
            Cordon.execute(List.of("explain", "a.env"), () -> user);
            Cordon.execute(List.of("run", "--codex-home", ".", "--", "true"), () -> user);
            return;
        }
        try (ServerSocket upstream = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Threads.detach("upstream", () -> answer(upstream));
            if (arguments[0].equals("action")) {
                // In the background, since it tries again for some seconds.
                Threads.detach("tls", () -> action(user, "https://127.0.0.1:" + upstream.getLocalPort()));
                action(user, "http://127.0.0.1:" + upstream.getLocalPort());
                return;
            }
            for (String scheme : List.of("http", "https")) {
                String url = scheme + "://127.0.0.1:" + upstream.getLocalPort();
                List<String> exec = List.of(
                        "exec", "--prompt=a", "--output-file=b", "--timeout=10s", "--responses-api-endpoint=" + url);
                Cordon.execute(exec, () -> user);
            }
        }
    }

    /** An output file that is a directory fails the last check, which comes before anything on the host is changed. */
    private static void action(User user, String api) {
        Map<String, String> variables = new HashMap<>(user.environment());
        variables.putAll(Map.of(
                "GITHUB_API_URL",
                api,
                "GITHUB_ACTOR",
                "a",
                "GITHUB_REPOSITORY",
                "a/b",
                "GITHUB_WORKSPACE",
                user.directory().toString(),
                "RUNNER_TEMP",
                user.home().toString()));
        Map.of(
                        "GITHUB_TOKEN",
                        "not-a-real-token",
                        "OPENAI_API_KEY",
                        "not-a-real-key",
                        "SAFETY_STRATEGY",
                        "isolate",
                        "PROMPT",
                        "a",
                        "CODEX_ARGS",
                        "[\"--json\"]",
                        "OUTPUT_FILE",
                        ".")
                .forEach((name, value) -> variables.put("CORDON_INPUT_" + name, value));
        Cordon.execute(List.of("action"), () -> new User(user.directory(), user.home(), variables));
    }

    private static User createUser(Path directory) throws IOException {
        Path work = directory.resolve("work");
        Path home = directory.resolve("home");
        write(work.resolve("nested/.git/config"), "[core]\n\thooksPath = hooks\n");
        write(work.resolve("a.env"), "");
        write(home.resolve(".codex/config.toml"), CONFIG);
        write(home.resolve(".netrc"), "");
        write(work.resolve(".git/refs/heads/main"), "");
        write(work.resolve(".git/index"), "DIRC\0\0\0\2\0\0\0\0");
        write(home.resolve(".npmrc"), "cache=~/.npm\n");
        write(home.resolve(".gradle/gradle.properties"), "password=a\n");
        write(home.resolve(".cache/pip/a"), "");
        write(home.resolve(".m2/repository/a"), "");
        Files.setPosixFilePermissions(
                write(home.resolve("bin/codex"), CODEX), PosixFilePermissions.fromString("rwx------"));
        String path =
                home.resolve("bin") + ":" + CurrentProcess.user().environment().getOrDefault("PATH", "");
        return new User(work, home, Map.of("PATH", path, "OPENAI_API_KEY", "not-a-real-key"));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(requireNonNull(file.getParent()));
        return Files.writeString(file, text);
    }

    private static void answer(ServerSocket upstream) {
        while (!upstream.isClosed()) {
            try (Socket client = upstream.accept()) {
                client.getOutputStream().write(RESPONSE.getBytes(US_ASCII));
                client.getInputStream().transferTo(OutputStream.nullOutputStream());
            } catch (IOException _) {
                // The TLS client hangs up on this answer, and in the end the listener is closed.
            }
        }
    }
}
