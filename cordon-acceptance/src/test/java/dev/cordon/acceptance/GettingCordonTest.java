package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How Cordon and what it needs get onto a runner. */
@Tag(RunnerScene.NOT_FOR_ROOT)
class GettingCordonTest extends RunnerScene {
    /** Maven has no network here, so a script stands in for it: it checks that it is in a copy, and leaves the built jar. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReleasesBuildOrElseTheSourceRunsWithTheRunnersJdk(boolean isRelease) throws Exception {
        Path source = Path.of(System.getenv("ACTION_SOURCE"));
        Path release = root.resolve("_actions/cordon");
        Path jar = source.resolveSibling("lib/cordon/cordon.jar");
        host("mkdir -p %1$s/{dist,.mvn,cordon-cli}; cp -R %2$s/. %1$s; touch %1$s/pom.xml".formatted(release, source))
                .assertOk();
        if (isRelease) {
            Files.copy(jar, release.resolve("dist/cordon.jar"));
        }
        Path ranIn = write(outside.resolve("maven-ran-in"), "");
        installProgram(
                "mvn",
                "pwd >>" + ranIn + "; test -e pom.xml && ! test -e action.yml && " + !isRelease + " && install -D "
                        + jar + " cordon-cli/target/cordon.jar");
        String find = "bash " + release + "/scripts/lib/find-for-action";
        assertThat(step("CORDON_HOME=/absent " + find).out()).startsWith("::error::CORDON_HOME holds no bin/cordon");
        step(find).assertOk();
        // There Maven would obey the checkout's .mvn.
        assertThat(ranIn).content().doesNotContain(work.toString()).hasLineCount(isRelease ? 0 : 2);
        assertThat(jobFile("GITHUB_OUTPUT")).isEqualTo("program=" + temp + "/cordon/install/bin/cordon\n");
        environment.put("PATH", temp + "/cordon/install/bin:" + environment.get("PATH"));
        commands("touch made");
        action().assertOk();
        assertThat(work.resolve("made")).exists();
    }

    /**
     * The kernel's AppArmor cannot be used here. So, in a mount namespace, a plain file stands in for the restriction,
     * and scripts for the parser and for a bubblewrap that works only while a profile is loaded.
     */
    @Test
    void underAppArmorsRestrictionBubblewrapAloneIsLetThrough() throws Exception {
        String output = asRoot("""
                unshare --mount bash -es <<'END'
                mount -t tmpfs stand-in /proc/sys/kernel
                [ "$(stat -fc %%T /proc/sys/kernel)" = tmpfs ]
                echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
                mkdir -p /etc/apparmor.d
                mount -t tmpfs -o mode=755 stand-in /usr/sbin
                cd /usr/sbin
                printf '#!/bin/sh\\ntest -e /usr/sbin/loaded\\n' >bwrap
                printf '#!/bin/sh\\nif [ $1 = --remove ]; then rm /usr/sbin/loaded; else cp $3 /usr/sbin/loaded; fi\\n' >apparmor_parser
                chmod 755 *
                %1$s setup >/dev/null
                cat loaded /proc/sys/kernel/apparmor_restrict_unprivileged_userns
                /var/lib/cordon/undo-setup
                ls . /etc/apparmor.d/cordon* 2>/dev/null || true
                END
                """.formatted(host("command -v cordon").out().strip()));
        assertThat(output)
                .contains("profile cordon-bwrap /usr/sbin/bwrap flags=(unconfined) {\n  userns,\n}\n1\n")
                .endsWith("apparmor_parser\nbwrap\n");
    }
}
