package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.MadeUpHost.ALL_FILES;
import static dev.cordon.sandbox.linux.MadeUpHost.HOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cordon.policy.Access;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.sandbox.survey.Aliases;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class FloorTest {
    @Provide
    Arbitrary<PathRules> rules() {
        return MadeUpHost.rules();
    }

    @Provide
    Arbitrary<Set<Path>> someFiles() {
        return Arbitraries.of(ALL_FILES).set().ofMaxSize(4);
    }

    private static Floor floor(PathRules rules, Set<Path> substituted, Set<Path> programs) {
        return new Floor(
                MadeUpHost.policy(rules),
                rules,
                substituted,
                HOST,
                Aliases.none(),
                path -> ALL_FILES.contains(path) && !programs.contains(path));
    }

    private static boolean isIn(Set<Path> trees, Path file) {
        return trees.stream().anyMatch(file::startsWith);
    }

    @Property(seed = "1", tries = 2000)
    void theKernelIsGrantedExactlyWhatMayBeReadAsItIs(
            @ForAll("rules") PathRules rules, @ForAll("someFiles") Set<Path> substituted) {
        Floor floor = floor(rules, substituted, Set.of());
        for (Path file : ALL_FILES) {
            assertThat(isIn(floor.grants, file))
                    .as("%s", file)
                    .isEqualTo(rules.access(file).showsHost() && !substituted.contains(file));
        }
    }

    @Property(seed = "2", tries = 2000)
    void aSecretInATreeOfProgramsIsNoProgramAndIsNeverOpenedByTheKernel(
            @ForAll("rules") PathRules rules,
            @ForAll("someFiles") Set<Path> substituted,
            @ForAll("someFiles") Set<Path> programs) {
        Floor floor = floor(rules, substituted, programs);
        for (Path file : ALL_FILES) {
            boolean secret = !rules.access(file).showsHost() || substituted.contains(file);
            if (secret && isIn(floor.programTrees, file)) {
                assertThat(programs).doesNotContain(file);
                assertThat(floor.decides(true)).isFalse();
            }
        }
    }

    @Test
    void aWritableTreeWithADeniedFileIsOneOfProgramsUnlessThatFileIsOne() {
        Path denied = Path.of("/a/b/f");
        PathRules rules = new PathRules(
                List.of(
                        new Rule(Path.of("/a"), Access.WRITE, Rank.PROFILE, "test"),
                        new Rule(denied, Access.DENY, Rank.PROFILE, "test")),
                List.of(),
                List.of());
        assertThat(floor(rules, Set.of(), Set.of()).programTrees).containsExactly(Path.of("/a"));
        assertThat(floor(rules, Set.of(), Set.of(denied)).programTrees).isEmpty();
    }
}
