package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketBoundaryTest extends Scene {
    private static final String DATAGRAM_SERVER = """
            import socket, sys
            server = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            server.bind(sys.argv[1])
            print("ready", flush=True)
            sys.stdin.read()
            server.setblocking(False)
            try: print("got", server.recv(9))
            except BlockingIOError: print("got nothing")
            """;

    private static String connect(Object path) {
        return "python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1].replace(\"@\", \"\\0\"))' "
                + path;
    }

    private Process datagramServer(Path path) throws IOException {
        Process server = start("python3", "-c", DATAGRAM_SERVER, path.toString());
        assertThat(readLine(server)).isEqualTo("ready");
        return server;
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void aHostSocketIsUnreachableWhereverItLies(String network) throws Exception {
        useProfile("extends = ':workspace'\nnetwork.enabled = " + network);
        try (Listener far = Listener.at(outside.resolve("s"));
                Listener near = Listener.at(work.resolve("s"))) {
            assertAllFail(List.of(
                    connect("../outside/s"),
                    connect("s"),
                    connect("/proc/self/cwd/s"),
                    "ln -s ../outside/s soft && " + connect("soft"),
                    "ln s hard && " + connect("hard")));
            assertThat(far.callers() + near.callers()).isZero();
            host(connect("../outside/s") + " && " + connect("s")).assertOk();
            assertThat(far.callers() + near.callers()).isEqualTo(2);
        }
    }

    @Test
    void aHostSocketMadeLaterInThePlaceOfAnOwnOneIsUnreachable() throws Exception {
        Process run = start("cordon", "run", "python3", "-c", """
                import socket, sys
                own = socket.socket(socket.AF_UNIX); own.bind("s"); own.listen()
                print(socket.socket(socket.AF_UNIX).connect_ex("s"), flush=True)
                sys.stdin.read()
                print(socket.socket(socket.AF_UNIX).connect_ex("s"))
                """);
        assertThat(readLine(run)).isEqualTo("0");
        Files.delete(work.resolve("s"));
        try (Listener late = Listener.at(work.resolve("s"))) {
            assertThat(finish(run).out()).isEqualTo("111\n");
            assertThat(late.callers()).isZero();
        }
    }

    @Test
    void aHostDatagramSocketGetsNothing() throws Exception {
        Process server = datagramServer(work.resolve("d"));
        String python = "python3 -c 'from socket import *; s = %s; s.%s'";
        List<String> attempts = new ArrayList<>();
        for (String socket : List.of(
                "socket(AF_UNIX, SOCK_DGRAM)", "socket(AF_UNIX, SOCK_RAW)", "socketpair(AF_UNIX, SOCK_DGRAM)[0]")) {
            attempts.add(python.formatted(socket, "sendto(b\"in\", \"d\")"));
            attempts.add(python.formatted(socket, "sendmsg([b\"in\"], [], 0, \"d\")"));
        }
        assertAllFail(attempts);
        host(attempts.getFirst().replace("\"in\"", "\"out\"")).assertOk();
        assertThat(finish(server).out()).isEqualTo("got b'out'\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"current", "5.15"})
    void aThreadThatChangesTheCallWhileItIsJudgedNeverGetsThrough(String kernel) throws Exception {
        environment.put("CORDON_TEST_KERNEL", kernel);
        run("gcc", "-pthread", "-o", "race", resource("race.c")).assertOk();
        Process server = datagramServer(work.resolve("d"));
        try (Listener listener = Listener.at(work.resolve("s"))) {
            assertThat(inside("./race s d").assertOk().out()).isEqualTo("reached its own\n");
            assertThat(listener.callers()).isZero();
            assertThat(finish(server).out()).isEqualTo("got nothing\n");
            // On a busy machine the meddling thread may get no turn in one short run.
            int callers = 0;
            for (int tries = 0; tries < 50 && callers == 0; tries++) {
                host("./race s d").assertOk();
                callers = listener.callers();
            }
            assertThat(callers).isPositive();
        }
    }

    @Test
    void aHostPortIsReachableOnlyWithTheNetworkOn() throws Exception {
        try (Listener listener = Listener.onPort()) {
            String call = "echo x >/dev/tcp/127.0.0.1/" + listener.port();
            assertAllFail(List.of(call));
            assertThat(listener.callers()).isZero();
            useProfile("extends = ':workspace'\nnetwork.enabled = true");
            inside(call).assertOk();
            writeConfig("sandbox_mode = 'workspace-write'\n[sandbox_workspace_write]\nnetwork_access = true");
            inside("node -e 'require(\"net\").connect(" + listener.port() + ", \"127.0.0.1\", process.exit)'")
                    .assertOk();
            assertThat(listener.callers()).isEqualTo(2);
        }
    }

    @Test
    void fullAccessOpensNeitherRootsSocketsNorAbstractOnes() throws Exception {
        Process server = start(
                "python3",
                "-c",
                "import socket; s = socket.socket(socket.AF_UNIX); s.bind('\\0host'); s.listen(); print(flush=True); input()");
        readLine(server);
        try (Listener roots = Listener.at(outside.resolve("roots"));
                Listener users = Listener.at(outside.resolve("users"))) {
            host("cd ../outside && sudo chmod 666 * && sudo chown root roots && sudo chown tester users")
                    .assertOk();
            assertAllFail(List.of(connect("../outside/roots"), connect("@host")), "-P", ":danger-full-access");
            inside(connect("../outside/users"), "-P", ":danger-full-access").assertOk();
            assertThat(List.of(roots.callers(), users.callers())).containsExactly(0, 1);
            host(connect("../outside/roots") + " && " + connect("@host")).assertOk();
        }
    }

    @Test
    void aSocketOnStandardInputCannotBeAimedElsewhere() throws Exception {
        try (Listener first = Listener.onPort();
                Listener second = Listener.onPort()) {
            write(work.resolve("aim.py"), """
                    import ctypes, socket
                    ctypes.CDLL(None).connect(0, bytes(16), 16)
                    print(socket.socket(fileno=0).connect_ex(("127.0.0.1", %d)))
                    """.formatted(second.port()));
            String command = "python3 aim.py </dev/tcp/127.0.0.1/" + first.port();
            assertThat(host("cordon run -- " + command).out()).isEqualTo(LANDLOCK ? "111\n" : "1\n");
            assertThat(second.callers()).isZero();
            host(command).assertOk();
            assertThat(second.callers()).isOne();
        }
    }

    @Test
    void theWaysRoundTheFilterAreShut() throws Exception {
        String ioUring =
                "python3 -c 'import ctypes, sys; c = ctypes.CDLL(None, use_errno=True); c.syscall(425, 0, 0); sys.exit(ctypes.get_errno() == 38)'";
        host(ioUring).assertOk();
        assertAllFail(List.of(ioUring));
        if (System.getProperty("os.arch").equals("amd64")) {
            write(work.resolve("old.c"), "int main() { __asm__ volatile(\"int $0x80\" : : \"a\"(20)); return 0; }");
            host("gcc -o old old.c").assertOk();
            // A kernel without the 32-bit ABI answers with SIGSEGV.
            int outsideCode = host("./old; exit $?").code();
            assertThat(inside("./old").code()).isEqualTo(outsideCode == 0 ? 128 + 31 : outsideCode);
        }
    }

    @Test
    void aHostsUdpPortGetsNothingAndNoOtherMachineReachesAnOwnServer() throws Exception {
        Process server = start(
                "python3",
                "-uc",
                "from socket import *; s = socket(AF_INET, SOCK_DGRAM); s.bind(('', 0)); print(s.getsockname()[1]); print(s.recv(9))");
        String send = "python3 -c 'from socket import *; socket(AF_INET, SOCK_DGRAM).sendto(b\"%s\", (\"127.0.0.1\", "
                + readLine(server) + "))'";
        inside(send.formatted("in"));
        host(send.formatted("out")).assertOk();
        assertThat(finish(server).out()).isEqualTo("b'out'\n");
        String other =
                "sudo unshare --net bash -ec 'ip link add name far type veth peer name near$$ netns 1; ip address add 198.51.100.2/24 dev far; ip link set dev far up; "
                        + "nsenter -t 1 -n sh -c \"ip address add 198.51.100.1/24 dev near$$; ip link set dev near$$ up\"; trap \"ip link delete far\" EXIT; echo >/dev/tcp/198.51.100.1/%s'";
        String serve =
                "python3 -uc 'from socket import *; s = create_server((\"\", 0)); print(s.getsockname()[1]); input()'";
        assertThat(host(other.formatted(readLine(startInside(serve)))).err()).contains("Connection refused");
        host(other.formatted(readLine(start("bash", "-c", serve)))).assertOk();
    }

    @Test
    void aConnectedUdpSocketNeverReachesAHostServerThatComesLater() throws Exception {
        write(work.resolve("client.py"), """
                from socket import *
                import sys
                server, client = socket(AF_INET, SOCK_DGRAM), socket(AF_INET, SOCK_DGRAM)
                server.bind(("127.0.0.1", 0))
                client.connect(server.getsockname())
                client.send(b"own")
                assert server.recv(9) == b"own"
                server.close()
                print(client.getpeername()[1], flush=True)
                sys.stdin.read()
                client.send(b"late")
                """);
        write(work.resolve("server.py"), """
                from socket import *
                import sys
                server = socket(AF_INET, SOCK_DGRAM)
                server.setsockopt(SOL_SOCKET, SO_REUSEADDR, 1)
                try: server.bind(("", int(sys.argv[1])))
                except OSError: server.bind(("", 0))
                print("ready", flush=True)
                sys.stdin.read()
                server.sendto(b"nothing", server.getsockname())
                print(server.recv(9).decode())
                """);
        List<String> received = new ArrayList<>();
        for (Process client : List.of(startInside("python3 client.py"), start("python3", "client.py"))) {
            Process server = start("python3", "server.py", readLine(client));
            assertThat(readLine(server)).isEqualTo("ready");
            finish(client).assertOk();
            received.add(finish(server).out());
        }
        assertThat(received).containsExactly("nothing\n", "late\n");
    }
}
