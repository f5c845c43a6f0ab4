package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvisibilityTest extends Scene {
    /** Runs a script twice, with {@code $RUN} empty and with it set to Cordon, and expects the same. */
    private String assertSameAsOutside(String script) throws Exception {
        Result expected = host("RUN=; " + script);
        assertThat(host("RUN='cordon run --env ODD --'; " + script)).isEqualTo(expected);
        return expected.out();
    }

    private Result onTerminal(List<String> steps, String... command) throws Exception {
        String[] driver = concat(new String[] {"python3", resource("terminal.py")}, steps.toArray(String[]::new));
        return run(concat(concat(driver, "--"), command)).assertOk();
    }

    @ParameterizedTest
    @ValueSource(strings = {"C", "C.UTF-8", "de_DE.ISO-8859-1"})
    void argumentsAndVariablesArriveByteForByte(String locale) throws Exception {
        write(work.resolve("file"), "expanded");
        String out = assertSameAsOutside("""
                mkdir -p $'d\\xff\\xc3\\xa9'; cd d*; exec 2>/dev/null; export LC_ALL=%s ODD=$'\\xff\\n\\xed\\xa0\\x80 $x'
                $RUN sh -c 'printf "[%%s]" "$@" "$ODD" "$LC_ALL" "$PWD"' sh '' $'\\xff\\xfe' $'\\xf0\\x9f\\x92\\x80' \\
                  $'\\xef\\xbf\\xbd' @../file '"q"' '${HOME}' -- --help -P 'a b' '*' | od -An -tx1
                """.formatted(locale));
        assertThat(out).startsWith(" 5b 5d 5b ff fe 5d");
    }

    @Test
    void aLongListOfArgumentsArrives() throws Exception {
        assertThat(assertSameAsOutside("$RUN sh -c 'echo $#; echo \"$@\" | cksum' sh $(seq 30000) \"it's\" ''"))
                .startsWith("30002\n");
    }

    @Test
    void umaskLimitsAndSignalSettingsAreInherited() throws Exception {
        String show =
                "$RUN sh -c 'umask; grep -v \"file locks\" /proc/self/limits'; $RUN grep -E '^Sig(Blk|Ign)' /proc/self/status | cut -c1-8,18-";
        assertThat(assertSameAsOutside("umask 027; ulimit -Sn 300; trap '' HUP PIPE; " + show))
                .contains("0027", "300", "0001001");
        assertSameAsOutside(show);
    }

    @Test
    void streamsAndExitCodesPassThrough() throws Exception {
        assertSameAsOutside("seq 200000 | $RUN sh -c 'cksum; echo err >&2; exit 3'");
        assertThat(assertSameAsOutside("$RUN yes | head -1; echo ${PIPESTATUS[0]}"))
                .isEqualTo("y\n141\n");
        assertThat(inside("kill -9 $$")).isEqualTo(new Result(137, "", ""));
        assertThat(inside("exit 1")).isEqualTo(new Result(1, "", ""));
    }

    @Test
    void aCommandThatCannotRunGetsTheCodeThatEnvGives() throws Exception {
        write(work.resolve("plain"), "");
        assertThat(run("cordon", "run", "--", "no-such-program"))
                .isEqualTo(new Result(127, "", "cordon: no-such-program: command not found\n"));
        assertThat(run("cordon", "run", "--", "./plain").code()).isEqualTo(126);
        assertThat(run("cordon", "run", "--", "/usr").code()).isEqualTo(126);
        assertThat(host("echo '#!/no/such' >s; chmod +x s; cordon run ./s").code())
                .isEqualTo(126);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HUP", "INT", "QUIT", "TERM", "USR1", "USR2"})
    void aSignalToCordonOrToItsGroupReachesTheCommandOnce(String signal) throws Exception {
        Process run =
                start("env", "--default-signal", "setsid", "cordon", "run", "python3", "-uc", """
                import signal
                wanted = [signal.SIG%s, signal.SIGWINCH]
                signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
                print("ready")
                while True: print(signal.Signals(signal.sigwait(wanted)).name)
                """.formatted(signal));
        assertThat(readLine(run)).isEqualTo("ready");
        for (String target : List.of("", "-", "")) {
            host("kill -" + signal + " -- " + target + run.pid()).assertOk();
            assertThat(readLine(run)).isEqualTo("SIG" + signal);
            // A second copy would come before this one.
            host("kill -WINCH " + run.pid()).assertOk();
            assertThat(readLine(run)).isEqualTo("SIGWINCH");
        }
    }

    @Test
    void anUnhandledSignalEndsTheRunCleanly() throws Exception {
        Process run = startPaused("sleep 600");
        host("kill " + run.pid()).assertOk();
        assertThat(run.waitFor()).isEqualTo(143);
        assertThat(namesIn(work)).isEmpty();
    }

    @Test
    void theTerminalIsThereAndReportsAResizeAndCtrlC() throws Exception {
        Result result = onTerminal(
                List.of("expect:ready", "resize:33", "expect:33 80", "send:\\x03", "expect:caught", "send:bye\\n"),
                "cordon",
                "run",
                "python3",
                "-uc",
                """
                import os, select, signal
                signal.signal(signal.SIGWINCH, lambda *_: print(*reversed(os.get_terminal_size())))
                signal.signal(signal.SIGINT, lambda *_: print("caught"))
                print(os.ttyname(0) == os.ttyname(1), "ready")
                terminal = open("/dev/tty")
                # Python runs no handler for a signal that comes just before it blocks.
                while not select.select([terminal], [], [], 0.05)[0]: pass
                print("read", terminal.readline())
                """);
        assertThat(result.out()).contains("True ready", "read bye", "status 0").containsOnlyOnce("caught");
    }

    @Test
    void ctrlCStopsTheScriptThatRunsCordon() throws Exception {
        Result result = onTerminal(
                List.of("expect:ready", "send:\\x03"),
                "bash",
                "-c",
                "cordon run -- sh -c 'echo ready; exec sleep 600'; echo went on");
        assertThat(result.out()).doesNotContain("went on").contains("status -2");
        assertThat(namesIn(work)).isEmpty();
    }

    @Test
    void aJobCanBeSuspendedAndResumed() throws Exception {
        write(work.resolve("job"), """
                import os, signal
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
                print("one")
                signal.sigwait([signal.SIGCONT])
                print("two")
                os.kill(0, signal.SIGTSTP)
                print("three")
                """);
        onTerminal(
                List.of(
                        "send:cordon run -- python3 job\\n",
                        "expect:one\\r",
                        "send:\\x1a",
                        "expect:Stopped",
                        "send:fg\\n",
                        "expect:two",
                        "expect:Stopped",
                        "send:fg\\n",
                        "expect:three",
                        "send:exit\\n"),
                "bash",
                "--norc",
                "-i");
    }

    @Test
    void anInteractiveShellInsideGivesTheTerminalBack() throws Exception {
        Result result = onTerminal(
                List.of("send:echo $((6*7))\\n", "expect:42", "send:exit\\n", "expect:back", "send:typed\\n"),
                "sh",
                "-c",
                "cordon run -- bash --norc -i; echo back; read a; echo got $a");
        assertThat(result.out()).contains("got typed").doesNotContain("no job control");
    }

    @Test
    void inputCannotBePushedIntoTheTerminal() throws Exception {
        // EPERM is the filter's answer. A kernel that forbids TIOCSTI by itself says EIO.
        Result result = onTerminal(List.of(), "cordon", "run", "python3", "-c", """
                import ctypes
                libc = ctypes.CDLL(None, use_errno=True)
                for request in (0x5412, 0x100005412, 0x5413):
                    print(libc.ioctl(0, ctypes.c_ulong(request), ctypes.create_string_buffer(b"X", 8)) and ctypes.get_errno())
                """);
        assertThat(result.out()).startsWith("1\r\n1\r\n0\r\n");
    }

    @Test
    void sshAcceptsRootsConfigurationAndGitItsRepository() throws Exception {
        host("""
                echo 'Include /etc/policy.conf' | sudo tee /etc/ssh/ssh_config.d/test.conf &&
                echo 'Port 2222' | sudo tee /etc/policy.conf && git init -q
                """).assertOk();
        String out = assertSameAsOutside(
                "$RUN sh -c 'ssh -G example.invalid | grep ^port; git status --short; id -un; stat -c %U .'");
        assertThat(out).startsWith("port 2222\n");
    }

    @Test
    void theLauncherChangesNoVariableAndLeaksNoFile() throws Exception {
        assertThat(host("name=a prefix=b cordon run --env name --env prefix -- sh -c 'echo $name$prefix; cat' <&-"))
                .isEqualTo(new Result(0, "ab\n", ""));
    }
}
