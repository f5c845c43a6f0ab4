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
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes each restriction hold under the {@link Aliases} of its path. It grants nothing, and yields to a rule for the alias itself. */
final class SecondMounts {
    private final Survey survey;
    private final Aliases aliases;
    private final Set<Path> ruled;

    private SecondMounts(Survey survey) {
        this.survey = survey;
        this.aliases = survey.aliases();
        this.ruled = survey.policy().paths().rules().stream().map(Rule::path).collect(Collectors.toSet());
    }

    /** @param covered what an earlier pass has dealt with, or added */
    static Survey cover(Survey survey, PathRules covered) {
        return new SecondMounts(survey).coverAllBut(covered);
    }

    private Survey coverAllBut(PathRules covered) {
        PathRules asked = survey.policy().paths();
        List<Rule> rules = without(asked.rules(), covered.rules());
        Policy fewerTrees = survey.policy().with(hideSecondTrees(rules), List.of());
        List<Guard> guards = without(asked.guards(), covered.guards());
        rules.stream()
                .filter(this::keepsFromWriting)
                .forEach(rule -> guards.add(Guard.protect(rule.path(), rule.source())));
        Policy policy =
                fewerTrees.with(repeatDenials(rules, fewerTrees.paths()), repeatGuards(guards, fewerTrees.paths()));

        Map<Path, String> substitutes = new TreeMap<>(survey.substitutes());
        survey.substitutes()
                .forEach((file, text) -> aliases.of(file).stream()
                        .filter(alias -> policy.paths().access(alias).showsHost())
                        .forEach(alias -> substitutes.put(alias, text)));
        Set<Path> links = new LinkedHashSet<>(survey.restrictionLinks());
        survey.restrictionLinks().forEach(link -> links.addAll(aliases.of(link)));
        return new Survey(
                policy,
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

    /** By identity, since the first use of a record's own equality takes the JVM ten milliseconds. */
    private static <T> List<T> without(List<T> all, List<T> some) {
        Set<T> known = Collections.newSetFromMap(new IdentityHashMap<>());
        known.addAll(some);
        List<T> rest = new ArrayList<>(all);
        rest.removeAll(known);
        return rest;
    }

    /**
     * Those that the sandbox has its own of, and the root, for which one rule spares a mount for each secret. An alias that holds what the
     * command needs is the name by which the user knows the tree.
     */
    private List<Rule> hideSecondTrees(List<Rule> rules) {
        return rules.stream()
                .filter(rule -> rule.access() == Access.PRIVATE || rule.path().equals(SystemPaths.ROOT))
                .flatMap(rule -> shownAliases(rule.path(), survey.policy().paths())
                        .filter(alias -> survey.needed().stream().noneMatch(path -> path.startsWith(alias)))
                        .map(alias -> new Rule(alias, Access.DENY, Rank.BUILT_IN, "a second mount of " + rule.path())))
                .toList();
    }

    private List<Rule> repeatDenials(List<Rule> rules, PathRules paths) {
        return rules.stream()
                .filter(rule -> rule.access() == Access.DENY)
                .flatMap(rule -> shownAliases(rule.path(), paths).map(rule::at))
                .toList();
    }

    private List<Guard> repeatGuards(List<Guard> guards, PathRules paths) {
        return guards.stream()
                .filter(guard -> holds(guard, paths))
                .flatMap(guard -> aliases.of(guard.path()).stream().map(guard::at))
                .filter(guard -> !holds(guard, paths))
                .toList();
    }

    private Stream<Path> shownAliases(Path path, PathRules paths) {
        return aliases.of(path).stream()
                .filter(alias -> !ruled.contains(alias) && paths.access(alias).showsHost());
    }

    /** Elsewhere a rule to read is a grant. */
    private boolean keepsFromWriting(Rule rule) {
        Path parent = rule.path().getParent();
        return rule.access() == Access.READ
                && parent != null
                && survey.policy().paths().access(parent) == Access.WRITE;
    }

    private static boolean holds(Guard guard, PathRules paths) {
        Access access = paths.access(guard.path());
        return access.atMost(guard.ceiling()) == access;
    }
}
