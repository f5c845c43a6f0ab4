package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A host may show one tree under two names, as WSL, a disk with subvolumes or a container's volumes do. */
class SecondMountBoundaryTest extends Scene {
    private final List<Path> mounted = new ArrayList<>();

    @BeforeEach
    void writeSecrets() throws Exception {
        write(home.resolve(".ssh/key"), "secret");
        write(home.resolve("notes"), "plain");
    }

    private Path bind(Path directory, Path point) throws Exception {
        Files.createDirectories(point);
        host("sudo mount --bind --make-private '%s' '%s'".formatted(directory, point))
                .assertOk();
        mounted.add(point);
        return point;
    }

    @AfterEach
    void unmount() throws Exception {
        for (Path point : mounted.reversed()) {
            run("sudo", "umount", "--lazy", point.toString()).assertOk();
        }
    }

    private void assertWorkOnlyOutside(List<String> attempts, String... options) throws Exception {
        assertAllFail(attempts, options);
        host(String.join(" && ", attempts)).assertOk();
    }

    @Test
    void aSecretIsHiddenUnderBothNamesUntilOneIsNamed() throws Exception {
        Path again = bind(home, outside.resolve("home again"));
        write(home.resolve(".npmrc"), "fund=false\n//example.invalid/:_authToken=secret\n");
        String quoted = "'" + again + "'";
        assertWorkOnlyOutside(List.of(
                "cat ~/.ssh/key",
                "cat " + quoted + "/.ssh/key",
                "grep secret ~/.npmrc",
                "grep secret " + quoted + "/.npmrc"));
        assertThat(inside("cd " + quoted + " && cat notes && grep fund .npmrc").out())
                .isEqualTo("plainfund=false\n");
        assertThat(inside("cat " + quoted + "/.ssh/key", "--read", again + "/.ssh")
                        .out())
                .isEqualTo("secret");
        assertThat(run("cordon", "explain", again + "/.ssh/key").out()).contains("deny");

        Process running = startPaused("cat " + quoted + "/.netrc " + quoted + "/notes");
        write(home.resolve(".netrc"), "secret");
        assertThat(finish(running).out()).isEqualTo("plain");
    }

    @Test
    void aStoreThatAppearsInALinkedHomeStaysHidden() throws Exception {
        environment.put(
                "HOME", Files.createSymbolicLink(root.resolve("link"), home).toString());
        Process running = startPaused("cat ~/.netrc ~/notes");
        write(home.resolve(".netrc"), "secret");
        assertThat(finish(running).out()).isEqualTo("plain");
    }

    @Test
    void aSecondMountOfTheRootOpensNothingOnThisOrAnotherFileSystem() throws Exception {
        Path again = bind(Path.of("/"), root.resolve("distro"));
        Path temporary = Files.writeString(Files.createTempFile(Path.of("/tmp"), "host", ""), "secret");
        List<String> attempts = List.of("cat ~/.ssh/key", "cat " + again + "$HOME/.ssh/key", "cat " + temporary);
        assertWorkOnlyOutside(attempts);
        assertAllFail(attempts, "--read", again.toString());
        assertThat(inside("cat " + again + "$HOME/notes", "--read", again.toString())
                        .out())
                .isEqualTo("plain");
        assertThat(inside("cat ~/notes", "--deny", again.toString()).out()).isEqualTo("plain");
    }

    @Test
    void aGrantedAliasOfADirectoryDoesNotOpenWhatIsMountedBelowItsOtherName() throws Exception {
        Path vault = Files.createDirectory(home.resolve("vault"));
        host("sudo mount -t tmpfs vault ~/vault && echo secret >~/vault/key").assertOk();
        mounted.add(vault);

        bind(vault, outside.resolve("disk/vault"));
        Path again = bind(outside.resolve("disk"), root.resolve("again"));
        assertThat(namesIn(again.resolve("vault"))).isEmpty();
        assertWorkOnlyOutside(List.of("cat ../outside/disk/vault/key", "cat ~/vault/key"), "--deny", vault.toString());
    }

    @Test
    void aProtectedPlaceCannotBeChangedByAWritableAlias() throws Exception {
        host("git init -q && mkdir sub && echo secret >sub/a.env").assertOk();
        bind(work, outside.resolve("work"));
        String[] options = {"--write", outside.toString(), "--deny", "**/*.env"};
        inside("cd ../outside/work && cp /bin/true made && ./made", options).assertOk();
        assertThat(namesIn(work)).containsExactly(".git", "made", "sub");
        assertWorkOnlyOutside(
                List.of(
                        "cat ../outside/work/sub/a.env",
                        "touch ../outside/work/.git/hooks/pre-commit",
                        "mkdir ../outside/work/.vscode",
                        "mv ../outside/work/sub ../outside/work/moved"),
                options);
    }

    @Test
    void startUpFilesAreProtectedInAWritableAliasOfTheHome() throws Exception {
        Path again = bind(home, outside.resolve("home"));
        write(home.resolve(".bashrc"), "");
        inside("echo >>notes", "-C", again.toString()).assertOk();
        assertWorkOnlyOutside(List.of("echo >>" + again + "/.bashrc"), "-C", again.toString());
    }

    @Test
    void aGrantToReadAnAliasTakesNothingFromTheWorkspaceButARuleInsideItHolds() throws Exception {
        Path docs = Files.createDirectory(work.resolve("docs"));
        Path second = bind(work, root.resolve("second"));
        bind(work, outside.resolve("third"));
        String[] options = {"--read", second.toString(), "--read", docs.toString(), "--write", outside.toString()};
        inside("touch made ../outside/third/too", options).assertOk();
        assertWorkOnlyOutside(List.of("touch ../outside/third/docs/new"), options);
    }

    @Test
    void theHostsTempDirectoryIsHiddenUnderAnotherNameUnlessTheWorkspaceLiesThere() throws Exception {
        Path temporary = Files.createTempDirectory(Path.of("/tmp"), "host");
        write(temporary.resolve("f"), "text");
        Path again = bind(Path.of("/tmp"), outside.resolve("tmp")).resolve(temporary.getFileName());
        assertWorkOnlyOutside(List.of("cat " + again + "/f", "cat " + temporary + "/f", "touch " + again + ".new"));
        inside("cp f copy", "-C", again.toString()).assertOk();
        assertThat(temporary.resolve("copy")).hasContent("text");
    }
}
