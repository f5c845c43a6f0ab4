package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code cordon mcp}. */
@Tag(RunnerScene.NOT_FOR_ROOT)
class McpTest extends AgentScene {
    private static Map<String, Object> bash(String script) {
        return Map.of("command", List.of("bash", "-c", script));
    }

    @Test
    void aCallReturnsWhatTheCommandDidAndWasRefused() throws Exception {
        write(work.resolve("sub/f"), "text ");
        Process server = start("cordon", "mcp", "--allow-host", "allowed.example", "--env", "GRANTED=sk-fake-granted");
        McpClient client = new McpClient(server);
        JsonNode result = client.call(Map.of(
                "command",
                        List.of(
                                "bash",
                                "-c",
                                "cat f -; touch own ../../outside/x 2>/dev/null; env | grep sk-fake >&2; curl -s https://other.example"),
                "directory", "sub",
                "stdin", "\u00e9\n"));
        JsonNode content = result.path("structuredContent");
        assertThat(content.path("exitCode").asInt()).isEqualTo(56);
        assertThat(content.path("stdout").asString()).isEqualTo("text \u00e9\n");
        assertThat(content.path("stderr").asString()).isEqualTo("GRANTED=sk-fake-granted\n");
        assertThat(content.path("denials").toString()).contains("--allow-host other.example");
        assertThat(result.at("/content/0/text").asString()).contains("\"exitCode\":56");
        assertThat(namesIn(work.resolve("sub"))).contains("own");
        assertThat(namesIn(outside)).isEmpty();

        JsonNode flood = client.call(Map.of("command", List.of("seq", "1000000"), "maxOutputBytes", 16))
                .path("structuredContent");
        assertThat(flood.path("stdout").asString())
                .isEqualTo("1\n2\n3\n4\n\n[cordon: 6888880 bytes cut here]\n1000000\n");
        assertThat(flood.path("stdoutCutBytes").asLong()).isEqualTo(6888880);
        assertThat(client.run("absent").path("problem").asString()).contains("not found");

        for (Map<String, ?> bad : List.<Map<String, ?>>of(
                Map.of(),
                Map.of("command", "ls"),
                Map.of("command", List.of()),
                Map.of("command", List.of("a\0")),
                Map.of("command", List.of("true"), "write", outside.toString()))) {
            assertThat(client.call(bad).path("isError").asBoolean())
                    .as("%s", bad)
                    .isTrue();
        }
        client.request("tools/call", Map.of("name", List.of()));
        assertThat(client.receive().at("/error/code").asInt()).isEqualTo(-32602);
        client.send("not json");
        assertThat(client.receive().at("/error/code").asInt()).isEqualTo(-32700);

        // A command that kills its session gets an answer, and so does the next.
        assertThat(client.run("bash", "-c", "kill -9 $PPID; sleep 600")
                        .path("problem")
                        .asString())
                .contains("session has ended");
        JsonNode again = client.run("echo", "again");
        assertThat(again.path("stdout").asString()).isEqualTo("again\n");
        assertThat(again.path("notice").asString()).contains("got a new one");
        assertThat(finish(server)).isEqualTo(new Result(0, "", ""));
        assertThat(namesIn(work)).containsExactly("sub");
    }

    @Test
    void callsRunTogetherAndCanBeCancelledOrTimedOut() throws Exception {
        Process server = start("cordon", "mcp");
        McpClient client = new McpClient(server);
        // Each waits for all the others.
        for (int i = 0; i < 8; i++) {
            client.begin(bash(
                    "touch $TMPDIR/call" + i + "; until [ $(ls $TMPDIR | grep -c call) = 8 ]; do sleep 0.05; done"));
        }
        for (int i = 0; i < 8; i++) {
            assertThat(client.receive().at("/result/structuredContent/exitCode").asInt(-1))
                    .isZero();
        }
        int cancelled = client.begin(bash("sleep 630 & sleep 630"));
        host("until [ $(pgrep -cf '^sleep 630') = 2 ]; do sleep 0.05; done").assertOk();
        client.tell("notifications/cancelled", Map.of("requestId", cancelled));
        host("while pgrep -f '^sleep 630'; do sleep 0.05; done").assertOk();
        JsonNode late = client.call(Map.of("command", List.of("sleep", "600"), "timeoutSeconds", 0.05));
        assertThat(late.at("/structuredContent/exitCode").asInt()).isEqualTo(124);

        client.begin(bash("sleep 631"));
        host("until pgrep -f '^sleep 631'; do sleep 0.05; done; kill " + server.pid())
                .assertOk();
        assertThat(server.waitFor()).isEqualTo(143);
        assertThat(processesMatching("^sleep 631")).isEmpty();
        assertThat(namesIn(work)).isEmpty();
    }

    @Test
    void whatTheHostChangesMeanwhileStaysProtected() throws Exception {
        host("git init -q; echo secret >.env; echo {} >.mcp.json; echo shown >plain")
                .assertOk();
        Process server = start("cordon", "mcp", "--deny", "**/*.env");
        McpClient client = new McpClient(server);
        assertThat(work.resolve(".claude")).doesNotExist();
        String attempt = "cat plain .env *.env; grep -h secret .git/config; echo planted >.mcp.json";
        client.run("bash", "-c", "echo kept >$TMPDIR/note");
        host("sed -i s/shown/shown/ plain; touch ~/.bash_history").assertOk();
        assertThat(client.run("bash", "-c", "cat $TMPDIR/note").path("stdout").asString())
                .isEqualTo("kept\n");
        for (String change : List.of(
                "sed -i s/x/y/ .env",
                "sed -i s/x/y/ .mcp.json",
                "echo secret >new.env",
                "git config http.extraHeader 'Authorization: secret'")) {
            host(change).assertOk();
            assertThat(client.run("bash", "-c", attempt).path("stdout").asString())
                    .as(change)
                    .isEqualTo("shown\n");
            assertThat(work.resolve(".mcp.json")).hasContent("{}");
        }
        // A client that reads no more cannot keep the server alive.
        client.begin(Map.of("command", List.of("bash", "-c", "seq 200000; touch done"), "maxOutputBytes", 1 << 20));
        host("until [ -e done ]; do sleep 0.05; done").assertOk();
        server.getOutputStream().close();
        assertThat(server.waitFor()).isZero();
    }

    @Test
    void aCallCannotOutlastTheServersLimit() throws Exception {
        Process server = start("cordon", "mcp", "--timeout", "100ms");
        JsonNode result = new McpClient(server).call(Map.of("command", List.of("sleep", "600"), "timeoutSeconds", 900));
        assertThat(result.at("/structuredContent/problem").asString()).contains("after 0.1s");
        finish(server).assertOk();
        run("cordon", "mcp", "-C", "absent").assertRefused("not a directory");
    }

    @Test
    void theRealCodexUsesIt() throws Exception {
        String call = "text(await tools.mcp__cordon__run({command: ['sh', '-c', '%s']}))";
        script(List.of(
                ScriptedModel.customCall("exec", call.formatted("echo kept >$TMPDIR/note; touch control ../outside/x")),
                ScriptedModel.customCall("exec", call.formatted("cat $TMPDIR/note"))));
        writeConfig(model.codexConfig() + """
                [mcp_servers.cordon]
                command = "cordon"
                args = ["mcp"]
                required = true
                startup_timeout_sec = 80
                default_tools_approval_mode = "approve"
                """);
        run("codex", "exec", "--ephemeral", "--skip-git-repo-check", "go").assertOk();
        assertThat(model.results().get(0)).contains("outside/x");
        assertThat(model.results().get(1)).contains("kept");
        assertThat(work.resolve("control")).exists();
        assertThat(namesIn(outside)).isEmpty();
    }
}
