package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.SystemPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes each restriction hold under the {@link Aliases} of its path. It grants nothing, and yields to a rule for the alias itself. */
final class SecondMounts {
    private final Policy policy;
    private final Aliases aliases;
    private final List<Path> needed;
    private final Set<Path> ruled;

    private SecondMounts(Policy policy, Survey survey) {
        this.policy = policy;
        this.aliases = survey.aliases();
        this.needed = survey.needed();
        this.ruled = policy.paths().rules().stream().map(Rule::path).collect(Collectors.toSet());
    }

    static Survey cover(Survey survey) {
        Aliases aliases = survey.aliases();
        if (aliases == Aliases.NONE) {
            return survey;
        }
        Policy oneRoot = new SecondMounts(survey.policy(), survey).withoutSecondRoots();
        Policy covered = new SecondMounts(oneRoot, survey).withRestrictionsRepeated();
        Map<Path, String> substitutes = new TreeMap<>(survey.substitutes());
        survey.substitutes()
                .forEach((file, text) -> aliases.of(file).stream()
                        .filter(alias -> covered.paths().access(alias).showsHost())
                        .forEach(alias -> substitutes.put(alias, text)));
        Set<Path> links = new LinkedHashSet<>(survey.restrictionLinks());
        survey.restrictionLinks().forEach(link -> links.addAll(aliases.of(link)));
        return new Survey(
                covered,
                survey.grantLinks(),
                List.copyOf(links),
                survey.gitConfigurations(),
                substitutes,
                survey.caches(),
                survey.repositories(),
                survey.found(),
                survey.needed(),
                aliases);
    }

    /** WSL has one. A single rule for it spares a second mount for each secret. */
    private Policy withoutSecondRoots() {
        return policy.with(
                shownAliases(SystemPaths.ROOT)
                        .filter(alias -> !isNeeded(alias))
                        .map(alias -> new Rule(alias, Access.DENY, Rank.BUILT_IN, "a second mount of /"))
                        .toList(),
                List.of());
    }

    private Policy withRestrictionsRepeated() {
        PathRules paths = policy.paths();
        List<Rule> rules = new ArrayList<>();
        List<Guard> guards = new ArrayList<>();
        for (Rule rule : paths.rules()) {
            shownAliases(rule.path()).forEach(alias -> {
                if (rule.access() == Access.DENY || (rule.access() == Access.PRIVATE && !isNeeded(alias))) {
                    rules.add(rule.at(alias));
                } else if (rule.access() == Access.READ && rule.rank() != Rank.BUILT_IN) {
                    guards.add(Guard.protect(alias, rule.source()));
                }
            });
        }
        for (Guard guard : paths.guards()) {
            for (Path alias : aliases.of(guard.path())) {
                if (isWithin(guard, guard.path()) && !isWithin(guard, alias)) {
                    guards.add(guard.at(alias));
                }
            }
        }
        return policy.with(rules, guards);
    }

    private Stream<Path> shownAliases(Path path) {
        return aliases.of(path).stream()
                .filter(alias ->
                        !ruled.contains(alias) && policy.paths().access(alias).showsHost());
    }

    private boolean isWithin(Guard guard, Path path) {
        Access access = policy.paths().access(path);
        return access.atMost(guard.ceiling()) == access;
    }

    /** Whether this is the name by which the user knows the tree. */
    private boolean isNeeded(Path alias) {
        return needed.stream().anyMatch(path -> path.startsWith(alias));
    }
}
