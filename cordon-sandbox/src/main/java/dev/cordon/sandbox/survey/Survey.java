package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.Glob;
import dev.cordon.policy.GlobRule;
import dev.cordon.policy.Openings;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.SystemPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A policy bound to the files that exist now: each path is a real one, each glob's matches are rules, and each
 * protected place has a guard.
 *
 * @param grantLinks links by which the command may name what it is granted
 * @param restrictionLinks links that lead to something restricted, so that replacing one would get round the rule
 * @param gitConfigurations files that git reads if they exist, and fails on unless they are plain files
 * @param substitutes what the command sees in place of each configuration file that holds a credential
 * @param caches read-only directories that the command may write all the same, with no effect on the host
 * @param repositories the workspace's own, as far as they are read-only
 * @param found the directories in which a search found a repository, nested ones included
 * @param needed the real paths of the workspace, the home and the directories on PATH
 * @param aliases under which each restriction holds too
 */
public record Survey(
        Policy policy,
        List<Link> grantLinks,
        List<Path> restrictionLinks,
        Set<Path> gitConfigurations,
        Map<Path, String> substitutes,
        List<Path> caches,
        List<Repository> repositories,
        Set<Path> found,
        List<Path> needed,
        Aliases aliases) {

    public static Survey of(Policy asked, FileView host) {
        return of(asked, host, Optional.empty());
    }

    static Survey of(Policy asked, FileView host, Optional<Set<Path>> knownRepositories) {
        FileView files = RememberedKinds.of(host);
        Findings findings = new Findings(files, knownRepositories);
        List<Path> roots = new ArrayList<>();
        asked.workspaceRoots().forEach(root -> roots.add(findings.granted(root)));
        if (files.kind(roots.getFirst()) != FileKind.DIRECTORY) {
            throw new CordonException("the workspace " + asked.workspace()
                    + " is not a directory that you can enter. Check the path after -C.");
        }
        List<Path> checkouts = new ArrayList<>();
        asked.checkouts().forEach(checkout -> checkouts.add(findings.granted(checkout)));
        new RuleBinder(asked, roots.getFirst(), checkouts, files, findings).bind();
        asked.paths().guards().forEach(findings::add);
        List<GlobRule> globs = new ArrayList<>();
        for (GlobRule rule : asked.paths().globs()) {
            Path base = findings.restricted(rule.glob().base());
            // The depth limit saves time, and the workspace is walked to its end anyway.
            int depth = roots.stream().anyMatch(base::startsWith)
                    ? Glob.ANY_DEPTH
                    : rule.glob().maxDepth();
            globs.add(new GlobRule(rule.glob().below(base, depth), rule.rank(), rule.source()));
        }
        GlobExpander.expand(globs, findings);

        List<Path> needed = new ArrayList<>(roots);
        needed.add(findings.granted(asked.user().home()));
        asked.user().searchPath().forEach(directory -> needed.add(findings.granted(directory)));
        Policy bound = asked.withPaths(roots, checkouts, new PathRules(findings.rules, globs, findings.guards))
                .keepingVisible(needed);
        bound = withRealSockets(bound, files, findings);
        Credentials credentials = new Credentials(bound, files, findings);
        Set<Path> searched = Set.of();
        findings.guards.clear();
        if (!asked.fullAccess()) {
            searched = new ProtectedPlaces(bound, files, findings, credentials).find();
            credentials.searchToolSettings();
        }
        credentials.search(searched);
        bound = bound.with(List.of(), findings.guards);
        List<Path> mavenRepositories = Caches.mavenRepositories(bound.user());
        bound = Caches.withMavenLocksInMemory(bound, mavenRepositories, files, findings);
        List<Path> caches = List.of();
        if (!SystemPaths.WINDOWS) {
            bound = bound.with(Caches.daemonRegistries(bound, files, findings), List.of());
        }
        if (SystemPaths.LINUX) {
            caches = Caches.find(bound, mavenRepositories, files, findings);
            bound = bound.with(Caches.checkoutsIn(caches, bound, files), List.of());
        }
        Survey survey = new Survey(
                bound,
                List.copyOf(findings.grantLinks.values()),
                List.copyOf(findings.restrictionLinks),
                Set.copyOf(findings.gitConfigurations),
                credentials.substitutes(),
                caches,
                Repository.ofWorkspace(bound, files),
                findings.repositories,
                List.copyOf(needed),
                findings.aliases);
        return SecondMounts.cover(survey, new PathRules(List.of(), List.of(), List.of()));
    }

    /** One that the policy would hide, as in the host's temp directory, is shown. */
    private static Policy withRealSockets(Policy policy, FileView files, Findings findings) {
        if (policy.openings().sockets().isEmpty()) {
            return policy;
        }
        List<Path> denied = policy.openings().deniedSockets().stream()
                .map(findings::restricted)
                .toList();
        List<Path> sockets = new ArrayList<>();
        List<Rule> rules = new ArrayList<>();
        for (Path socket : policy.openings().sockets()) {
            Path target = findings.granted(socket);
            if (new Trust(policy, files).passesUntrustedLink(socket)) {
                throw new CordonException("the allowed socket " + socket
                        + " passes through a link in a directory that is not trusted. If you mean its target, name that: "
                        + target);
            }
            if (files.kind(target).exists() && files.kind(target) != FileKind.SPECIAL) {
                throw new CordonException(socket + " is allowed as a socket, and is none. Name the socket's own file.");
            }
            if (denied.contains(target)) {
                continue;
            }
            sockets.add(target);
            if (!policy.paths().access(target).showsHost()) {
                rules.add(new Rule(target, Access.READ, Rank.FLAG, "an allowed socket"));
            }
        }
        return policy.with(rules, List.of())
                .withOpenings(new Openings(policy.openings().hosts(), sockets, denied));
    }

    /** This survey, for a variant of its policy. */
    public Survey adjusted(Policy variant) {
        return SecondMounts.cover(
                new Survey(
                        variant,
                        grantLinks,
                        restrictionLinks,
                        gitConfigurations,
                        substitutes,
                        caches,
                        repositories,
                        found,
                        needed,
                        aliases),
                policy.paths());
    }

    /** This survey, with other caches. */
    public Survey withCaches(List<Path> others) {
        return new Survey(
                policy,
                grantLinks,
                restrictionLinks,
                gitConfigurations,
                substitutes,
                others,
                repositories,
                found,
                needed,
                aliases);
    }
}
