package dev.cordon.sandbox;

import dev.cordon.policy.Access;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.SystemPaths;
import dev.cordon.policy.User;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The private directory of a sandbox that cannot have a {@code /tmp} of its own, nor layers over its caches. The backend makes and removes it. */
public record TempDirectory(Path path) {
    public static TempDirectory unusedName() {
        return new TempDirectory(SystemPaths.TMP.resolve("cordon-" + RandomName.next()));
    }

    public Rule rule() {
        return new Rule(path, Access.WRITE, Rank.CORDON, "the private temp directory");
    }

    /** Tools that can be told so get an empty cache here. Gradle reads the host's dependencies besides. */
    public Policy announcedIn(Policy policy, int egressPort) {
        Map<String, String> variables = new HashMap<>();
        if (policy.paths().access(SystemPaths.TMP) == Access.PRIVATE
                && SystemPaths.TMP.toString().equals(policy.environment().get("TMPDIR"))) {
            variables.put("TMPDIR", path.toString());
        }
        User user = new User(policy.workspace(), policy.user().accountHome(), policy.environment());
        Map.of("XDG_CACHE_HOME", ".cache", "NPM_CONFIG_CACHE", ".npm", "GRADLE_USER_HOME", ".gradle")
                .forEach((name, usual) -> {
                    Path cache = user.pathVariable(name).orElse(user.home().resolve(usual));
                    if (policy.paths().access(cache) != Access.WRITE) {
                        variables.put(name, path.resolve(usual).toString());
                        if (usual.equals(".gradle") && Files.isDirectory(cache.resolve("caches/modules-2"))) {
                            variables.put("GRADLE_RO_DEP_CACHE", NativeText.of(cache.resolve("caches")));
                        }
                    }
                });
        return Egress.announcedIn(policy.withVariables(variables), egressPort);
    }
}
