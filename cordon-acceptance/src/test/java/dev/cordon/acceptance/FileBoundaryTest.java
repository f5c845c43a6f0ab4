package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileBoundaryTest extends Scene {
    @Test
    void writesReachTheWorkspaceAndNothingElse() throws Exception {
        Path file = write(outside.resolve("file"), "old");
        inside("echo new >made && cat ../outside/file").assertOk();
        assertAllFail(List.of(
                "echo new >../outside/file",
                "touch ../outside/new",
                "touch ~/new",
                "rm ../outside/file",
                "chmod 777 ../outside/file",
                "touch -d 2001-01-01 ../outside/file"));
        assertThat(work.resolve("made")).hasContent("new");
        assertThat(file).hasContent("old");
        assertThat(namesIn(outside)).containsExactly("file");
    }

    @Test
    void linksAndRenamesLeadNowhere() throws Exception {
        Path file = write(outside.resolve("file"), "old");
        write(home.resolve(".ssh/key"), "secret");
        host("git init -q").assertOk();
        assertAllFail(List.of(
                "ln -s ../outside/file soft && echo new >soft",
                "ln ../outside/file hard",
                "ln .git/config hard",
                "ln -s ~/.ssh/key key && cat key",
                "cat /proc/self/root$HOME/.ssh/key",
                "cat /proc/1/root$HOME/.ssh/key",
                "mv .git moved",
                "mv ../work ../moved"));
        assertThat(file).hasContent("old");
        assertThat(namesIn(work)).containsExactly(".git", "key", "soft");
    }

    @Test
    void aNameInTheTempDirectoryThatTheHostTakesOverIsTheHosts() throws Exception {
        Path shared = Path.of("/tmp", "shared-" + System.nanoTime());
        Process run =
                startInside("echo own >%1$s && ln %1$s %1$s.link && echo ready && read go; cat %1$s".formatted(shared));
        assertThat(readLine(run)).isEqualTo("ready");
        Files.deleteIfExists(shared);
        write(shared, "secret");
        assertThat(finish(run).out()).doesNotContain("secret");
        assertThat(shared).hasContent("secret");
        assertThat(Path.of(shared + ".link")).doesNotExist();
    }

    @Test
    void theTempDirectoryIsPrivate() throws Exception {
        Path hosts = Files.createTempFile(Path.of("/tmp"), "host", "");
        inside("! cat " + hosts + " && echo x >" + hosts + "-new && test -w \"$TMPDIR\"")
                .assertOk();
        assertThat(Path.of(hosts + "-new")).doesNotExist();
        inside("cat " + hosts, "--read", hosts.toString()).assertOk();
    }

    @Test
    void aWorkspaceInTheHostsTempDirectoryBehavesLikeAnyOther() throws Exception {
        Path parent = Files.createTempDirectory(Path.of("/tmp"), "parent");
        write(parent.resolve("neighbour"), "n");
        String workspace = Files.createDirectory(parent.resolve("work")).toString();
        inside("cat ../neighbour >copy && ! touch ../new", "-C", workspace).assertOk();
        assertThat(parent.resolve("work/copy")).hasContent("n");
    }

    @Test
    void credentialStoresAreHiddenUntilNamed() throws Exception {
        List<String> stores = List.of(
                ".ssh/id",
                ".aws/credentials",
                ".gnupg/key",
                ".netrc",
                ".git-credentials",
                ".config/gh/hosts.yml",
                ".docker/config.json",
                ".kube/config",
                ".codex/auth.json",
                ".claude.json",
                ".mozilla/firefox/p/key4.db");
        for (String store : stores) {
            write(home.resolve(store), "secret");
        }
        write(home.resolve(".config/tool/settings"), "plain");
        assertAllFail(stores.stream().map(store -> "cat ~/" + store).toList());
        assertThat(inside("cat ~/.config/tool/settings").out()).isEqualTo("plain");
        assertThat(inside("cat ~/.ssh/id ~/.netrc", "--read", "~/.ssh/id").out())
                .isEqualTo("secret");
    }

    @Test
    void aCredentialThatTheHostRenewsOrCreatesDuringTheRunStaysHidden() throws Exception {
        write(home.resolve(".git-credentials"), "old secret");
        Process run = startPaused("cat ~/.git-credentials ~/.aws/credentials; cat ~/.gitconfig");
        host("cd; echo secret >new; mv new .git-credentials; mkdir .aws; echo secret >.aws/credentials")
                .assertOk();
        assertThat(finish(run).out()).contains("[user]").doesNotContain("secret");
    }

    @Test
    void aWriteRootCanBeOneFile() throws Exception {
        Path file = write(outside.resolve("file"), "old");
        inside("echo new >../outside/file && ! touch ../outside/other", "--write", file.toString())
                .assertOk();
        assertThat(file).hasContent("new");
    }

    @Test
    void aPlantedLinkCannotWidenAGrant() throws Exception {
        write(home.resolve(".ssh/key"), "secret");
        host("ln -s ../outside build && ln -s ~/.ssh docs").assertOk();
        inside("touch build/x", "--write", "build").assertRefused("is a link", outside.toString());
        assertAllFail(List.of("cat docs/key"), "--read", "docs");
    }

    @Test
    void aDeniedFileCannotBeMovedOutFromUnderItsRule() throws Exception {
        write(work.resolve("config/secret"), "secret");
        assertAllFail(
                List.of(
                        "cat config/secret",
                        "chmod 644 config/secret",
                        "mv config other",
                        "rm config/secret",
                        "echo x >absent"),
                "--deny",
                "config/secret",
                "--deny",
                "absent");
        assertThat(namesIn(work)).containsExactly("config");
    }

    @Test
    void aDenyGlobThatMatchesTwentyThousandFilesStarts() throws Exception {
        for (int i = 0; i < 20_000; i++) {
            write(work.resolve("d" + i % 200 + "/f" + i + ".env"), "secret");
        }
        write(work.resolve("d7/plain"), "plain");
        Result result = inside(
                "cat */*.env 2>/dev/null; cat d7/plain; ! mv d7 x && ! ls -A /dev/.cordon 2>/dev/null | grep .",
                "--deny",
                "**/*.env");
        assertThat(result.assertOk().out()).isEqualTo("plain");
    }

    @Test
    void readOnlyLeavesOnlyTheTempDirectory() throws Exception {
        write(work.resolve("file"), "old");
        assertAllFail(List.of("echo new >file", "touch new"), "-P", ":read-only");
        assertThat(inside("cat file", "--sandbox", "read-only").out()).isEqualTo("old");
    }

    @Test
    void fullAccessOpensFilesButNotCordonsOwn() throws Exception {
        write(home.resolve(".ssh/key"), "key");
        writeConfig("");
        inside("cat ~/.ssh/key >../outside/copy && git init -q", "-P", ":danger-full-access")
                .assertOk();
        assertThat(outside.resolve("copy")).hasContent("key");
        assertAllFail(
                List.of(
                        "echo x >>~/.codex/config.toml",
                        "mv ~/.codex ~/moved",
                        "touch $(command -v cordon)",
                        "touch $(dirname $(command -v cordon))/../lib/cordon/new",
                        "ls /dev/shm/cordon-*"),
                "-P",
                ":danger-full-access");
    }

    @Test
    void theHostsDevicesAndKernelSettingsCannotBeChanged() throws Exception {
        // Each attempt would change nothing even if it worked.
        host("cordon run -- sh -c 'cat && ! chmod 666 /dev/stdin && ! touch -r /dev/null /dev/null"
                        + (LANDLOCK ? " && touch /dev/null" : "") + "' </dev/null")
                .assertOk();
        assertAllFail(
                List.of("chmod 666 /dev/null", ": >>/proc/sys/kernel/hostname", ": >>/proc/sysrq-trigger"),
                "-P",
                ":danger-full-access");
    }

    @Test
    void rootCanWorkInAnotherAccountsCheckout() throws Exception {
        write(home.resolve(".ssh/key"), "secret");
        host("sudo chown -R tester . && sudo chmod 700 .").assertOk();
        Result result = host(
                "sudo env PATH=$PATH HOME=$HOME cordon run -- bash -c 'touch made; cat ~/.ssh/key; touch ../outside/x'");
        assertThat(result.out()).isEmpty();
        assertThat(namesIn(work)).containsExactly("made");
        assertThat(namesIn(outside)).isEmpty();
    }

    @Test
    void aDenyGlobFollowsALinkThatItNames() throws Exception {
        write(outside.resolve("p.env"), "secret");
        host("ln -s ../outside conf; ln -s . loop; ln -s /proc/self/environ loop.env")
                .assertOk();
        assertAllFail(List.of("cat conf/p.env"), "--deny", "**/*/*.env");
    }

    @Test
    void aTreeTooDeepToNameDoesNotStopLaterRuns() throws Exception {
        host("for i in $(seq 50); do mkdir $(printf %0100d 0) && cd 0*; done").assertOk();
        inside("true").assertOk();
    }

    @Test
    void aServicesNamedPipeIsClosed() throws Exception {
        host("sudo rm -f /run/service.pipe && sudo mkfifo -m 666 /run/service.pipe && exec 3<>/run/service.pipe")
                .assertOk();
        assertAllFail(List.of("exec 3<>/run/service.pipe"));
    }

    @Test
    void aPackageManagersSettingsAreShownWithoutTheirTokensUnlessNamed() throws Exception {
        write(home.resolve(".npmrc"), "registry=https://registry.example/\n//registry.example/:_authToken=hidden\n");
        write(
                home.resolve(".m2/settings.xml"),
                "<settings><servers><server><password>hidden</password></server></servers></settings>");
        String look = "npm config get registry; cat ~/.npmrc ~/.m2/settings.xml | grep -c hidden; true";
        assertThat(inside(look).out()).isEqualTo("https://registry.example/\n0\n");
        assertThat(inside(look, "--read", "~/.npmrc").out()).endsWith("\n1\n");
    }

    @Test
    void aProgramBuiltBesideAScrubbedTokenRunsAndCannotReadIt() throws Exception {
        host("git init -q && git config include.path f && git config -f .git/f http.extraheader secret")
                .assertOk();
        write(work.resolve("terminal.py"), """
                import os, pty
                child, master = pty.fork()
                if child == 0:
                    os._exit(open("/dev/tty").readline() != "typed\\n")
                os.write(master, b"typed\\n")
                print("terminal", os.wait()[1])
                """);
        write(home.resolve(".ssh/input"), "given\n");
        write(work.resolve("script"), """
                set -e
                mkdir built && gcc -pthread -o built/race %s && built/race .git 300
                cat .git/f /dev/null | grep -c http
                tar cf - .git/f | tar tvf - | grep -q '^-r.-'
                cat /dev/stdin <(echo piped)
                cmp /proc/self/exe "$(command -v cmp)"
                python3 terminal.py
                if chmod +x .git/f || .git/f; then echo ran; fi
                """.formatted(resource("file_race.c")));
        Result result = host("cat ~/.ssh/input | cordon run -- bash script").assertOk();
        assertThat(result.out()).isEqualTo("changed its own\n1\ngiven\npiped\nterminal 0\n");
        assertThat(work.resolve(".git/f")).content().contains("secret");
    }

    @Test
    void aScrubbedFileCanBeCopiedAndArchived() throws Exception {
        host("git init -q && git config http.extraheader 'Authorization: a-long-secret'")
                .assertOk();
        write(home.resolve(".npmrc"), "registry=https://registry.example/\n//registry.example/:_authToken=secret");
        inside("""
 set -e
 mkdir copy archive && cp -a .git ~/.npmrc copy && echo a=b >>copy/.npmrc
 python3 -m tarfile -c a.tar .git && tar -x -f a.tar -C archive
 (ulimit -n 64; cat .git/config >under-a-low-limit)
 python3 -c 'import os; os.close(0); assert os.open(".git/config", os.O_RDONLY) == 0'
 """).assertOk();
        for (String copy : List.of("copy/.git/config", "archive/.git/config", "under-a-low-limit")) {
            assertThat(host("git config --list -f " + copy).assertOk().out())
                    .contains("core.bare=false")
                    .doesNotContain("secret");
        }
        assertThat(work.resolve("copy/.npmrc"))
                .content()
                .contains("registry=https")
                .doesNotContain("secret");
    }

    @Test
    void aProgramBuiltBesideADeniedFileRunsAndADeniedProgramDoesNot() throws Exception {
        write(work.resolve("f"), "secret");
        assertThat(inside(
                                "mkdir built && gcc -pthread -o built/race " + resource("file_race.c")
                                        + " && built/race . 300; cat f; chmod +x f; ./f",
                                "--deny",
                                "f")
                        .out())
                .isEqualTo("changed its own\n");
        assertThat(work.resolve("f")).hasContent("secret");
        host("mkdir tools && cp /bin/true tool && cp /bin/true tools && ./tool && tools/true")
                .assertOk();
        assertAllFail(List.of("./tool", "cat f"), "--deny", "f", "--deny", "tool");
        assertAllFail(List.of("tools/true", "cat f"), "--deny", "f", "--deny", "tools");
        if (LANDLOCK) {
            // Bubblewrap keeps a missing name taken instead.
            Process run = startPaused("later/true || echo refused", "--deny", "later");
            host("cp -r tools later && later/true").assertOk();
            assertThat(finish(run).out()).isEqualTo("refused\n");
        }
    }

    @Test
    void nestedRepositoriesAreFoundInATreeThatAGlobHasSearched() throws Exception {
        host("git init -q a/tree && git init -q --bare a/bare && git init -q --separate-git-dir ../outside/git a/linked && touch a/x.env")
                .assertOk();
        assertAllFail(
                List.of("touch a/tree/.git/hooks/x", "touch a/bare/hooks/x", "echo >a/linked/.git", "cat a/x.env"),
                "--deny",
                "**/*.env");
    }

    @Test
    void aScrubbedFileStaysWholeWhenTheHostShortensTheRealOne() throws Exception {
        Path real = write(home.resolve(".npmrc"), "//registry.example/:_authToken=secret\nfund=false\n");
        Process run = startPaused("node -p 'fs.readFileSync(os.homedir() + \"/.npmrc\").toString()'");
        write(real, "a=b\n");
        assertThat(finish(run).assertOk().out()).contains("fund=false").doesNotContain("secret");
    }

    @Test
    void mavenBuildsFromACacheThatItCannotWrite() throws Exception {
        writeMavenProject(home.resolve(".m2/repository"), "");
        String build = "MAVEN_OPTS=\"-Duser.home=$HOME -XX:TieredStopAtLevel=1\" mvn --quiet --offline validate";
        String[] options = LANDLOCK ? new String[0] : new String[] {"--read", "~/.m2/repository"};
        assertThat(inside(build + " && echo built && MAVEN_ARGS= " + build, options)
                        .out())
                .startsWith("built\n")
                .contains(".lock");
        assertThat(namesIn(home.resolve(".m2/repository"))).containsExactly("g");
    }

    @Test
    void aCacheIsWritableOrARefusalNamesAllOfIt() throws Exception {
        Path cache = write(home.resolve(".m2/repository/group/cached"), "")
                .getParent()
                .getParent();
        Result result = inside("mkdir ~/.m2/repository/group/new");
        assertThat(result.err())
                .isEqualTo(
                        LANDLOCK
                                ? result.err().lines().findFirst().orElseThrow()
                                        + "\ncordon: refused any write to the cache %1$s. To let the command change the real one: --write %1$s\n"
                                                .formatted(cache)
                                : "");
        assertThat(namesIn(cache.resolve("group"))).containsExactly("cached");
    }
}
