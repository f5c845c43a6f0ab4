package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllowedHostsTest extends AgentScene {
    private static final String[] ALLOWED = {"--allow-host", "allowed.example"};

    private FileServer server;
    private String http;
    private String https;

    @BeforeEach
    void serve() throws Exception {
        write(outside.resolve("file"), "served\n");
        server = new FileServer(outside);
        http = "http://allowed.example:" + server.port();
        https = "https://allowed.example:" + server.securePort();
        Stream.of("CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")
                .forEach(name -> environment.put(name, outside + "/server.pem"));
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void eachProtocolLeadsToTheAllowedHostAndToNoOther() throws Exception {
        String ways =
                "curl -sf %1$s/file; curl -sf %2$s/file; curl -sf -x $ALL_PROXY %1$s/file; curl -sf -x $ALL_PROXY %2$s/file"
                        .formatted(http, https);
        Result allowed = inside(ways, ALLOWED).assertOk();
        assertThat(allowed.out() + allowed.err()).isEqualTo("served\n".repeat(4));
        server.requests.clear();
        Result other = inside(ways.replace("allowed.", "other."), ALLOWED);
        assertThat(other.err().lines())
                .containsExactly(Stream.of(server.port(), server.securePort())
                        .map(port -> "cordon: refused other.example:%1$d. To allow it: --allow-host other.example:%1$d"
                                .formatted(port))
                        .toArray(String[]::new));
        assertThat(inside("curl -s " + http.replace("allowed.", "other."), ALLOWED)
                        .assertOk()
                        .out())
                .contains("--allow-host other.example");
        assertThat(inside("curl -sf " + https + "/file", "--allow-host", "allowed.example:1")
                        .err())
                .contains("refused allowed.example:" + server.securePort());
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aProgramThatIgnoresTheProxyGetsNothingAndIsToldSo() throws Exception {
        Result result = inside(
                "curl -s --noproxy '*' " + http + "/file || getent ahosts name.allowed.example",
                "--allow-host",
                "**.allowed.example");
        assertThat(result.err())
                .contains(
                        "--allow-host " + FileServer.ADDRESS + ":" + server.port(),
                        "refused a direct way to name.allowed.example");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void oneConnectionCannotCarryARequestToAnotherHost() throws Exception {
        String other = http.replace("allowed.", "other.");
        assertThat(inside(
                                "curl -sf -H 'Host: other.example' %1$s/file %2$s/file %1$s/file"
                                        .formatted(http, other),
                                ALLOWED)
                        .out())
                .isEqualTo("served\n".repeat(2));
        Result fronted = inside(
                "curl -s --connect-to ::allowed.example: " + https.replace("allowed.", "other.") + "/file", ALLOWED);
        assertThat(fronted.err()).contains("refused TLS for other.example in a tunnel to allowed.example");
        assertThat(server.requests).hasSize(2).containsOnly("allowed.example:" + server.port() + "/file");
        assertThat(inside("curl -sf " + http + "/file " + other + "/file", "--allow-host", "*.example")
                        .out())
                .isEqualTo("served\n".repeat(2));
    }

    @Test
    void aConnectionThatIsReusedForASecondAllowedHostLosesNoRequest() throws Exception {
        Process neverCloses = start("python3", "-uc", """
                import socket
                server = socket.create_server(("", 0))
                print(server.getsockname()[1])
                held = []
                while client := server.accept()[0]:
                    client.recv(1000)
                    client.sendall(b"HTTP/1.1 200 OK\\r\\nContent-Length: 5\\r\\n\\r\\nkept\\n")
                    held.append(client)
                """);
        String both = "curl -sf http://other.example:" + readLine(neverCloses) + " " + http + "/file";
        assertThat(inside(both, "--allow-host", "*.example").out()).isEqualTo("kept\nserved\n");
    }

    @Test
    void aNameThatLeadsToLoopbackNeedsThatAllowedToo() throws Exception {
        String fetch = "curl -sf http://inward.example:" + server.port() + "/file";
        assertThat(inside(fetch, "--allow-host", "inward.example").err())
                .contains("which leads to localhost:", "--allow-host localhost:" + server.port());
        assertThat(server.requests).isEmpty();
        inside(fetch, "--allow-host", "inward.example", "--allow-host", "127.0.0.1:" + server.port())
                .assertOk();
    }

    @Test
    @Tag(RunnerScene.NOT_FOR_ROOT)
    void largeTransfersArriveWholeBothWaysAndAHalfClosedTunnelStillAnswers() throws Exception {
        host("head -c 60M /dev/urandom >" + outside + "/big").assertOk();
        write(work.resolve("half.py"), """
                import socket
                s = socket.create_connection(("127.0.0.1", 803))
                s.sendall(b"CONNECT allowed.example:%d HTTP/1.1\\r\\n\\r\\nGET /file HTTP/1.0\\r\\n\\r\\n")
                s.shutdown(socket.SHUT_WR)
                assert s.makefile().read().endswith("served\\n")
                """.formatted(server.port()));
        inside(
                        "set -e; for u in %s %s; do curl -sf $u/big | (sleep 0.3; cmp - %3$s/big); curl -sf --data-binary @%3$s/big $u/file; done; python3 half.py"
                                .formatted(http, https, outside),
                        ALLOWED)
                .assertOk();
    }

    @Test
    @Tag(RunnerScene.NOT_FOR_ROOT)
    void anAnswerInTheMiddleOfAnUploadArrives() throws Exception {
        Process refuser = start("python3", "-uc", """
                import socket
                server = socket.create_server(("", 0))
                print(server.getsockname()[1])
                while client := server.accept()[0]:
                    client.recv(1000)
                    client.sendall(b"HTTP/1.1 413 Too Large\\r\\nContent-Length: 0\\r\\n\\r\\n")
                    client.close()
                """);
        String upload = "curl -s -H Expect: -w '%{http_code} ' --data-binary @/tmp/big http://allowed.example:"
                + readLine(refuser);
        assertThat(inside("truncate -s 20M /tmp/big; for i in {1..10}; do " + upload + "; done", ALLOWED)
                        .out())
                .isEqualTo("413 ".repeat(10));
    }

    @Test
    void aCompanysProxyIsUsedWithItsLoginWhichStaysOutside() throws Exception {
        Process proxy = start("python3", resource("company_proxy.py"));
        String url = "http://me:secret@127.0.0.1:" + readLine(proxy);
        environment.putAll(Map.of("HTTP_PROXY", url, "HTTPS_PROXY", url));
        assertThat(inside("curl -sf %s/file %s/file; env | grep -c secret".formatted(http, https), ALLOWED)
                        .out())
                .isEqualTo("served\nserved\n0\n");
        assertThat(List.of(readLine(proxy), readLine(proxy)))
                .containsExactly(
                        "GET " + http + "/file bWU6c2VjcmV0",
                        "CONNECT allowed.example:" + server.securePort() + " bWU6c2VjcmV0");
    }

    @ParameterizedTest
    @Tag(RunnerScene.NOT_FOR_ROOT)
    @ValueSource(strings = {"git", "npm", "mvn", "pip", "fetch", "java"})
    void aToolFetchesThroughTheListWithNoSetUpAndFailsWithoutIt(String tool) throws Exception {
        writeMavenProject(
                outside,
                "<repositories><repository><id>central</id><url>" + https + "</url></repository></repositories>");
        write(outside.resolve("package/package.json"), "{\"name\":\"tiny\",\"version\":\"1.0.0\"}");
        write(
                outside.resolve("tiny"),
                "{\"dist-tags\":{\"latest\":\"1.0.0\"},\"versions\":{\"1.0.0\":{\"name\":\"tiny\",\"version\":\"1.0.0\",\"dist\":{\"tarball\":\""
                        + https + "/tiny.tgz\"}}}}");
        write(
                outside.resolve("simple/tiny/index.html"),
                "<!DOCTYPE html><a href='tiny-1.0-py3-none-any.whl'>tiny-1.0-py3-none-any.whl</a>");
        write(
                work.resolve("Get.java"),
                "void main(String[] a) throws Exception { java.net.URI.create(a[0]).toURL().openStream().read(); }");
        host("cd " + outside
                        + "; tar czf tiny.tgz package; git init -q repo; cd repo; git commit -qm one --allow-empty; git update-server-info")
                .assertOk();
        String command = switch (tool) {
            case "git" -> "git clone -q " + https + "/repo/.git copy";
            case "npm" ->
                "npm install tiny --cache /tmp/npm --no-audit --no-update-notifier --fetch-retries 0 --cafile $NODE_EXTRA_CA_CERTS --registry "
                        + https + " && test -e node_modules/tiny/package.json";
            case "mvn" -> "MAVEN_OPTS='" + server.javaOptions() + "' mvn -B -Dmaven.repo.local=/tmp/m2 validate";
            case "pip" ->
                "python3 -m pip index versions tiny --retries 0 --disable-pip-version-check --index-url " + https
                        + "/simple";
            case "fetch" ->
                "node -e 'Promise.all([\"" + http + "\", \"" + https
                        + "\"].map(u => fetch(u + \"/file\").then(r => r.text()))).then(t => process.exit(t.join() == \"served\\n,served\\n\" ? 0 : 1))'";
            default -> "java " + server.javaOptions() + " Get.java " + https + "/file";
        };
        Result without = inside(command);
        assertThat(without.code()).isNotZero();
        assertThat(without.err()).contains("To allow it: --allow-host ");
        assertThat(server.requests).isEmpty();
        assertThat(inside(command, ALLOWED).assertOk().out()).doesNotContain("system properties");
        assertThat(server.requests).isNotEmpty();
    }

    @Test
    void anOwnServerIsReachedDirectlyByAnyOfItsAddresses() throws Exception {
        write(work.resolve("own.js"), """
        const server = require("http").createServer((_, answer) => answer.end("own ")).listen(0, async () => {
          for (const host of ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"]) {
            process.stdout.write(await (await fetch(`http://${host}:${server.address().port}`)).text());
          }
          process.exit();
        });
        """);
        assertThat(inside("node --permission --allow-net own.js", ALLOWED)
                        .assertOk()
                        .out())
                .isEqualTo("own ".repeat(5));
    }

    @Test
    @Tag(RunnerScene.NOT_FOR_ROOT)
    void aDatabaseOnTheHostAnswersOnlyWhereItIsNamed() throws Exception {
        String tools = "PATH=$(echo /usr/lib/postgresql/*/bin | tr ' ' :):$PATH; ";
        host(tools + "initdb -N -A trust -D ../data && pg_ctl -D ../data -l ../log -o '-p 5499 -k /tmp' start")
                .assertOk();
        try {
            String ask = tools + "psql -Atc 'select 6*7' -d postgres -p 5499 -h ";
            assertThat(inside(ask + "localhost").err())
                    .contains("cordon: refused localhost:5499. To allow it: --allow-host localhost:5499\n");
            assertThat(inside(ask + "localhost", "--allow-host", "localhost:5498")
                            .err())
                    .contains("refused localhost:5499");
            assertThat(inside(ask + "localhost", "--allow-host", "localhost:5499")
                            .out())
                    .isEqualTo("42\n");
            assertThat(inside(ask + "/tmp", "--allow-host", "localhost:5499").err())
                    .contains("psql: error: connection to server on socket");
            assertThat(inside(ask + "/tmp", "--allow-socket", "/tmp/.s.PGSQL.5499")
                            .out())
                    .isEqualTo("42\n");
        } finally {
            host(tools + "pg_ctl -D ../data -m immediate stop");
        }
    }

    @Test
    void anAllowedSocketIsTheOnlyOneAndALinkInItsPlaceLeadsNowhere() throws Exception {
        String connect = "python3 -c 'import socket,sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])' ";
        try (Listener allowed = Listener.at(work.resolve("allowed"));
                Listener other = Listener.at(outside.resolve("other"))) {
            useProfile("extends = ':workspace'\nnetwork.unix_sockets = { '" + work + "/allowed' = 'allow' }");
            Result result = inside(connect + "allowed; ln -sf " + outside + "/other allowed; " + connect + "allowed");
            assertThat(List.of(allowed.callers(), other.callers())).containsExactly(1, 0);
            assertThat(result.err()).endsWith("To allow it: --allow-socket " + outside + "/other\n");
            inside("true").assertRefused("passes through a link");
            useProfile("extends = ':workspace'\nnetwork.unix_sockets = { '" + outside + "/alias' = 'deny' }");
            host("ln -s other ../outside/alias").assertOk();
            assertThat(inside(connect + outside + "/other", "--allow-socket", outside + "/other")
                            .err())
                    .contains("Traceback", "refused the socket " + outside + "/other");
            assertThat(other.callers()).isZero();
        }
    }

    @Tag(NOT_FOR_LANDLOCK)
    @Test
    void aFailureThatCordonHadNoPartInGetsNoWordOfIt() throws Exception {
        Result result = inside(
                "getent passwd nobody; hostname -f; curl -s localhost:1; python3 -c \"import socket; s = socket.create_server(('127.0.0.1', %1$d)); socket.create_connection(s.getsockname())\"; exit 3"
                        .formatted(server.port()));
        assertThat(result.err()).isEmpty();
        assertThat(result.code()).isEqualTo(3);
    }

    @Test
    void anAgentReachesTheListAndHearsWhyNotTheRest() throws Exception {
        useProfile(
                "extends = ':workspace'\nnetwork = { enabled = true, domains = { '*.example' = 'allow', 'other.example' = 'deny' } }");
        script(List.of(ScriptedModel.command("curl -s %s/file %s/file; curl -s localhost:801; echo key proxy: $?"
                .formatted(https, http.replace("allowed.", "other.")))));
        Result result = exec().assertOk();
        assertThat(model.results().getFirst()).contains("served", "It is denied by", "config.toml:4", "key proxy: 7");
        assertThat(result.err()).contains("cordon: refused other.example:");
        assertThat(run("cordon", "explain", https, "other.example:1")
                        .out()
                        .lines()
                        .map(line -> line.substring(0, 5)))
                .containsExactly("allow", "deny ");
    }

    @Test
    void nodesFetchTakesTheProxysPortFromTheVariable() throws Exception {
        write(work.resolve("own-proxy.js"), """
                const proxy = require("http").createServer().on("connect", (request) => {
                  console.log(request.url);
                  process.exit();
                });
                proxy.listen(0, "127.0.0.1", () => {
                  const variable = "http://127.0.0.1:" + proxy.address().port;
                  const env = { ...process.env, HTTPS_PROXY: variable, https_proxy: variable };
                  require("child_process").spawn("node", ["-e", "fetch('https://other.example/')"], { env }).on("exit", process.exit);
                });
                """);
        assertThat(inside("node own-proxy.js", ALLOWED).out()).isEqualTo("other.example:443\n");
    }
}
