package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.MadeUpHost.ALL_FILES;
import static dev.cordon.sandbox.linux.MadeUpHost.HOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cordon.policy.Access;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.sandbox.linux.Mount.Kind;
import dev.cordon.sandbox.survey.Aliases;
import dev.cordon.sandbox.survey.MissingPaths;
import dev.cordon.sandbox.survey.Survey;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class MountPlannerTest {
    private static final Masks MASKS = new Masks(Path.of("/run"));

    @Provide
    Arbitrary<PathRules> rules() {
        return MadeUpHost.rules();
    }

    private static List<Mount> plan(PathRules rules) {
        return new MountPlanner(
                        new Survey(
                                MadeUpHost.policy(rules),
                                List.of(),
                                List.of(),
                                Set.of(),
                                Map.of(),
                                List.of(),
                                List.of(),
                                Set.of(),
                                List.of(),
                                Aliases.none()),
                        rules,
                        HOST,
                        MASKS,
                        Map.of())
                .plan(List.of(), false)
                .early();
    }

    /** What the kernel makes of the steps: the last mount at or above a path decides. */
    private static Access effect(List<Mount> steps, Path path) {
        Access access = Access.DENY;
        for (Mount step : steps) {
            if (path.startsWith(step.path()) && step.kind() != Kind.FREEZE) {
                boolean reads = (step.kind() == Kind.READ || step.kind() == Kind.READ_IF_PRESENT)
                        && step.source().equals(step.path());
                access = step.kind() == Kind.WRITE ? Access.WRITE : reads ? Access.READ : Access.DENY;
            }
        }
        return access;
    }

    @Property(seed = "1", tries = 2000)
    void theMountsGiveEveryFileWhatThePolicyDecides(@ForAll("rules") PathRules rules) {
        List<Mount> steps = plan(rules);
        assertThat(ALL_FILES)
                .allSatisfy(
                        file -> assertThat(effect(steps, file)).as("%s", file).isEqualTo(rules.access(file)));
    }

    @Property(seed = "2", tries = 2000)
    void noWritableDirectoryAboveARestrictedFileCanBeMoved(@ForAll("rules") PathRules rules) {
        Set<Path> mountPoints = plan(rules).stream()
                .map(step -> MountPlan.unstaged(step.path()))
                .collect(Collectors.toSet());
        for (Path file : ALL_FILES) {
            for (Path at = file; at.getParent() != null && rules.access(file) != Access.WRITE; at = at.getParent()) {
                if (rules.access(at.getParent()) == Access.WRITE) {
                    assertThat(mountPoints).contains(at);
                }
            }
        }
    }

    @Test
    void onlyAMissingPathThatTheCommandCouldCreateGetsAPlaceholder() {
        Rule deny = new Rule(Path.of("/a/x/y"), Access.DENY, Rank.FLAG, "test");
        PathRules rules = new PathRules(
                List.of(new Rule(Path.of("/a"), Access.WRITE, Rank.FLAG, "test"), deny, deny.at(Path.of("/b/x"))),
                List.of(),
                List.of());
        assertThat(new MissingPaths(rules, HOST).placeholders).containsExactly(Path.of("/a/x"));
    }
}
