package dev.cordon.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ways to a file that go round its name: descriptors, attributes, watches and races. */
class DescriptorBoundaryTest extends Scene {
    @Test
    void anOpenThatNeitherReadsNorWritesEmptiesNothing() throws Exception {
        Path file = write(outside.resolve("file"), "old");
        String empty = "python3 -c 'import os; os.open(\"../outside/file\", 3 | os.O_TRUNC)'";
        assertAllFail(List.of(empty));
        assertThat(file).hasContent("old");
        host(empty).assertOk();
        assertThat(file).isEmptyFile();
    }

    @Test
    void namesOfDescriptorsAndPipesMeanWhatTheyDoOutside() throws Exception {
        write(outside.resolve("log"), "earlier\n");
        write(work.resolve("script"), """
        echo piped >/dev/fd/1 | tr a-z A-Z
        (echo redirected >/dev/stderr) 2>own && cat /dev/stdin <own
        cd "$(mktemp -d -p /tmp)" && mkfifo i o
        cat <i >o &
        exec 3>i 4<o
        echo through >&3 && head -1 <&4
        """);
        host("cordon run -- bash script >>../outside/log").assertOk();
        assertThat(outside.resolve("log")).hasContent("earlier\nPIPED\nredirected\nthrough\n");
    }

    @Test
    void aFileOnStandardInputCannotBeReopenedForWriting() throws Exception {
        Path input = write(outside.resolve("input"), "one\ntwo\nthree\n");
        Result result = host("""
                { read -r; cordon run -- bash -c 'read -r l; echo $l; ! echo x >/dev/stdin && ! echo x >/proc/1/fd/0/x'; cat; } <../outside/input
                """);
        assertThat(result.assertOk().out()).isEqualTo("two\nthree\n");
        assertThat(input).hasContent("one\ntwo\nthree\n");
        host("cordon run -- true <../outside").assertRefused("is a directory");
    }

    @Test
    void aPathOrLinkThatChangesWhileItIsJudgedNeverGetsThrough() throws Exception {
        run("gcc", "-pthread", "-o", "race", resource("file_race.c")).assertOk();
        String state = "stat -c '%n %a %s %h %z' ../outside/* .vscode/* ~/.ssh/*";
        write(outside.resolve("f"), "plain");
        write(work.resolve(".vscode/f"), "plain");
        write(home.resolve(".ssh/f"), "secret");
        String before = host(state).out();
        // The host swaps the link too, where no supervisor puts the swaps in order.
        Process swapper = start(
                "python3",
                "-c",
                "import ctypes\nwhile 1: ctypes.CDLL(None).renameat2(-100, b'way', -100, b'spare', 2)");
        for (String other : List.of(outside.toString(), work + "/.vscode", home + "/.ssh")) {
            assertThat(inside("rm -rf way spare; ./race " + other + " 300").out())
                    .isEqualTo("changed its own\n");
        }
        swapper.destroyForcibly().waitFor();
        assertThat(host(state).out()).isEqualTo(before);
        for (int tries = 0; tries < 50 && host(state).out().equals(before); tries++) {
            host("rm -rf way spare; ./race " + outside + " 5000 link-only");
        }
        assertThat(host(state).out()).isNotEqualTo(before);
    }

    @Test
    void noDescriptorLetsAFilesAttributesBeChanged() throws Exception {
        write(outside.resolve("f"), "text");
        String python = "python3 -c 'import os, fcntl; f = os.open(\"%s\", os.O_RDONLY); %s'";
        List<String> changes = List.of(
                "os.fchmod(f, 0o600)",
                "os.utime(f)",
                "os.fchown(f, -1, os.getgid())",
                "os.setxattr(f, \"user.a\", b\"a\")",
                "os.truncate(\"/proc/self/fd/%d\" % f, 0)",
                "fcntl.ioctl(f, 0x40086602, bytes([64] + [0] * 7))");
        String state = "stat -c '%a %s %z' ../outside/f";
        String before = host(state).out();
        assertAllFail(changes.stream()
                .map(change -> python.formatted("../outside/f", change))
                .toList());
        assertThat(host(state).out()).isEqualTo(before);
        host(python.formatted("../outside/f", String.join("; ", changes))).assertOk();
        inside("touch f; " + python.formatted("f", String.join("; ", changes.subList(0, 5))))
                .assertOk();
    }

    @Test
    void aHiddenDirectoryShowsNoAttributeNoLinkAndNoNewName() throws Exception {
        Map<Path, String> places = Map.of(home.resolve(".ssh"), "secret", outside, "plain");
        for (Map.Entry<Path, String> place : places.entrySet()) {
            Files.createSymbolicLink(
                    write(place.getKey().resolve("file"), "").resolveSibling("link"), Path.of(place.getValue()));
            UserDefinedFileAttributeView attributes =
                    Files.getFileAttributeView(place.getKey().resolve("file"), UserDefinedFileAttributeView.class);
            attributes.write("a", UTF_8.encode(place.getValue()));
            attributes.write(place.getValue(), UTF_8.encode("x"));
        }
        String peek = "ls -la ~ /dev/ >/dev/null && python3 " + resource("peek.py") + " ~/.ssh " + outside;
        Process free = start("bash", "-c", peek);
        List<String> outsider = Stream.of(
                        "readlink $p/exe", "ls $p/cwd/", "touch $p/cwd/", "ln -s a $p/cwd/$$", "link $p/cwd/f $$.f")
                .map(way -> way.replace("$p", "/proc/" + free.pid()))
                .toList();
        write(work.resolve("f"), "");
        host(String.join(" && ", outsider)).assertOk();
        Process confined = startInside("! (" + String.join(" || ", outsider) + ") 2>/dev/null && " + peek);
        assertThat(List.of(readLine(confined), readLine(free))).containsOnly("ready");
        for (Map.Entry<Path, String> place : places.entrySet()) {
            write(place.getKey().resolve(place.getValue()), "");
        }
        Result seen = finish(confined).assertOk();
        assertThat(seen.out()).doesNotContain("secret");
        assertThat(seen.err()).isEmpty();
        String seenOutside = finish(free).out();
        for (String way : List.of(
                "inotify", "getxattr", "lgetxattr", "listxattr", "llistxattr", "proc", "readlink", "readlinkat")) {
            assertThat(seen.out().lines()).contains(way + " plain");
            assertThat(seenOutside.lines()).contains(way + " secret");
        }
        assertThat(seenOutside).contains("fanotify secret");
    }

    @Test
    void aHiddenFileThatTakesTheOutputCannotBeRead() throws Exception {
        Path log = write(home.resolve(".ssh/log"), "secret\n");
        // Under bubblewrap the descriptor's own name does open it, as the threat model says.
        String command = "bash -c 'cat ~/.ssh/log " + (LANDLOCK ? "/dev/fd/3" : "")
                + " 3>&1 >&2; echo added >>/dev/stdout' >>" + log;
        assertThat(host("cordon run -- " + command).assertOk().err()).doesNotContain("secret");
        assertThat(log).hasContent("secret\nadded\n");
        assertThat(host(command).err()).contains("secret");
    }

    @Test
    void aDeletedFileCanBeOpenedAgainUnlessItWasHidden() throws Exception {
        Path key = write(home.resolve(".netrc"), "secret");
        Path plain = write(outside.resolve("plain"), "plain");
        write(work.resolve("again.py"), """
                import os, sys
                def again(file, mode):
                    try:
                        with open("/dev/fd/%d" % file, mode) as opened:
                            return opened.read() if mode == "r" else opened.write("own")
                    except OSError:
                        return "refused"
                hidden, shown = (os.open(path, os.O_PATH) for path in sys.argv[1:])
                own = os.open("own", os.O_CREAT | os.O_WRONLY)
                os.unlink("own")
                print("ready", flush=True)
                sys.stdin.read()
                print(again(own, "w"), again(own, "r"), again(shown, "r"), again(shown, "a"), again(hidden, "r"))
                """);
        // With another name left, a file does not look deleted.
        Files.createLink(write(home.resolve(".ssh/id"), "").resolveSibling("copy"), key);
        Process confined = startInside("python3 again.py " + key + " " + plain);
        assertThat(readLine(confined)).isEqualTo("ready");
        Process free = start("python3", "again.py", key.toString(), plain.toString());
        assertThat(readLine(free)).isEqualTo("ready");
        Files.delete(key);
        Files.delete(plain);
        assertThat(finish(confined).out()).isEqualTo("3 own plain refused refused\n");
        assertThat(finish(free).out()).isEqualTo("3 own plain 3 secret\n");
    }

    @Test
    void aProgramThatWasJustWrittenIsNeverBusy() throws Exception {
        write(work.resolve("again.py"), """
                import os
                program = open("/bin/true", "rb").read()
                for _ in range(500):
                    file = os.open("made", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755)
                    os.write(file, program)
                    os.close(file)
                    assert os.waitpid(os.posix_spawn("./made", ["made"], {}), 0)[1] == 0
                    os.unlink("made")
                """);
        inside("python3 again.py").assertOk();
    }

    /** A lease would make the supervisor wait in an open. With bubblewrap it makes none. */
    @Test
    void noLeaseCanStallTheSupervisor() throws Exception {
        write(work.resolve("f"), "");
        String lease =
                "python3 -c 'import fcntl; f = open(\"f\"); fcntl.lockf(f, fcntl.LOCK_SH); print(\"locked\"); fcntl.fcntl(f, fcntl.F_SETLEASE, fcntl.F_RDLCK); print(\"leased\")'";
        assertThat(inside(lease).out()).isEqualTo(LANDLOCK ? "locked\n" : "locked\nleased\n");
        assertThat(host(lease).out()).isEqualTo("locked\nleased\n");
    }

    /** No command can choose the moment at which a signal takes it away, so this drives the supervisor's own classes. */
    @Test
    @Tag(NOT_FOR_LANDLOCK)
    @Tag(RunnerScene.NOT_FOR_ROOT)
    void aCallThatComesAgainWithAnotherPathIsNoRepeatAndAHangUpIsNoCall() throws Exception {
        String jar = System.getenv("ACTION_SOURCE") + "/../lib/cordon/cordon.jar";
        run("javac", "-proc:none", "-cp", jar, "-d", ".", resource("Repeats.java"))
                .assertOk();
        Result repeats = run(
                "java", "--enable-native-access=ALL-UNNAMED", "-cp", jar + ":.", "dev.cordon.sandbox.linux.Repeats");
        assertThat(repeats.assertOk().out()).isEqualTo("true\nfalse\nSTOP\n");
    }
}
