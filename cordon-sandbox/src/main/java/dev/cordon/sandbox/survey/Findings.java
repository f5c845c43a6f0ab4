package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.Rule;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a survey has found so far. Every path that goes in is resolved, and the links on its way are kept. */
final class Findings {
    /** At three bytes a character and one more name, a longer path could pass what the kernel takes in one call. */
    private static final int MAX_PATH_LENGTH = 1200;

    private static final int MAX_BATCH = 1024;

    /** Below this, starting threads costs more than it saves. */
    private static final int MIN_PARALLEL_BATCH = 256;

    /** The names by which a directory shows that it is a repository, bare or not. */
    private static final Set<String> REPOSITORY_MARKS = Set.of(".git", "HEAD", "objects", "refs");

    final LinkResolver resolver;
    final Aliases aliases;
    final List<Rule> rules = new ArrayList<>();
    final List<Guard> guards = new ArrayList<>();
    final Map<Path, Link> grantLinks = new TreeMap<>();
    final Set<Path> restrictionLinks = new TreeSet<>();

    final Set<Path> gitConfigurations = new HashSet<>();

    /** The directories in which a search for repositories saw one. */
    final Set<Path> repositories = new TreeSet<>();

    private final FileView files;
    private final Optional<Set<Path>> knownRepositories;

    /** What the search for repositories needs of each directory that the search for globs has listed. */
    private final Map<Path, List<FileView.Child>> outlines = new ConcurrentHashMap<>();

    /** @param knownRepositories the only ones to look at again, where there is no time to search */
    Findings(FileView files, Optional<Set<Path>> knownRepositories) {
        this.knownRepositories = knownRepositories;
        this.files = files;
        this.resolver = new LinkResolver(files);
        this.aliases = files.aliases();
    }

    Path add(Guard guard) {
        Path target = restricted(guard.path());
        // The sandbox has its own /proc and devices, in which the host's paths mean nothing.
        if (!RuleBinder.isProvidedBySandbox(target)) {
            guards.add(guard.at(target));
        }
        return target;
    }

    /** Resolves a path that is to be kept from the command. The links to it must then stay in place. */
    Path restricted(Path path) {
        LinkResolver.Resolved resolved = resolver.resolve(path);
        resolved.links().forEach(link -> restrictionLinks.add(link.path()));
        return resolved.target();
    }

    /** Resolves a path that the command is to reach. The links to it must then exist in the sandbox. */
    Path granted(Path path) {
        LinkResolver.Resolved resolved = resolver.resolve(path);
        resolved.links().forEach(link -> grantLinks.put(link.path(), link));
        return resolved.target();
    }

    /** A directory that is still to be visited, and what the visitor knows on reaching it. */
    record Stop<T>(Path directory, T state) {}

    /** Visits a tree but for {@code stops} and git directories. A listing may lack all but directories and the marks of a repository. */
    void walkForRepositories(Path top, Set<Path> stops, BiConsumer<Path, List<FileView.Child>> visit) {
        if (knownRepositories.isPresent()) {
            knownRepositories.get().stream()
                    .filter(known -> known.startsWith(top)
                            && Stream.iterate(known, at -> !at.equals(top), Path::getParent)
                                    .noneMatch(stops::contains))
                    .forEach(known -> visit.accept(known, list(known).orElse(List.of())));
            return;
        }
        walk(
                new Stop<>(top, stops),
                directory -> Optional.ofNullable(outlines.remove(directory)).or(() -> list(directory)),
                (stop, children) -> {
                    visit.accept(stop.directory, children);
                    List<Stop<Set<Path>>> below = new ArrayList<>();
                    for (FileView.Child child : children) {
                        if (child.name().equals(".git") || child.name().equals("HEAD")) {
                            repositories.add(stop.directory);
                        }
                        if (child.kind() == FileKind.DIRECTORY && !child.name().equals(".git")) {
                            Path path = stop.directory.resolve(NativeText.toPath(child.name()));
                            if (!stops.contains(path)) {
                                below.add(new Stop<>(path, stops));
                            }
                        }
                    }
                    return below;
                });
    }

    /** Visits the directories that each visit names, with their whole listings. */
    <T> void walk(Stop<T> top, BiFunction<Stop<T>, List<FileView.Child>, List<Stop<T>>> visit) {
        walk(top, this::listAndOutline, visit);
    }

    /**
     * Visits directories on this thread, and lists them on all processors. A visit names those to go on to. One that cannot be searched is
     * denied: its owner could reopen it inside, and reach what it hides.
     */
    private <T> void walk(
            Stop<T> top,
            Function<Path, Optional<List<FileView.Child>>> lister,
            BiFunction<Stop<T>, List<FileView.Child>, List<Stop<T>>> visit) {
        Deque<Stop<T>> pending = new ArrayDeque<>(List.of(top));
        while (!pending.isEmpty()) {
            List<Stop<T>> batch = new ArrayList<>();
            while (!pending.isEmpty() && batch.size() < MAX_BATCH) {
                batch.add(pending.removeLast());
            }
            Iterator<Optional<List<FileView.Child>>> listings = (batch.size() < MIN_PARALLEL_BATCH
                            ? batch.stream()
                            : batch.parallelStream())
                    .map(stop -> lister.apply(stop.directory))
                    .toList()
                    .iterator();
            for (Stop<T> stop : batch) {
                Optional<List<FileView.Child>> children = listings.next();
                if (children.isEmpty()) {
                    guards.add(new Guard(stop.directory, Access.DENY, false, "Cordon may not look inside it"));
                }
                pending.addAll(visit.apply(stop, children.orElse(List.of())));
            }
        }
    }

    private Optional<List<FileView.Child>> listAndOutline(Path directory) {
        Optional<List<FileView.Child>> listing = list(directory);
        listing.ifPresent(children -> {
            List<FileView.Child> outline = new ArrayList<>(0);
            for (FileView.Child child : children) {
                if (child.kind() == FileKind.DIRECTORY || REPOSITORY_MARKS.contains(child.name())) {
                    outline.add(child);
                }
            }
            outlines.put(directory, outline);
        });
        return listing;
    }

    private Optional<List<FileView.Child>> list(Path directory) {
        return directory.toString().length() > MAX_PATH_LENGTH ? Optional.empty() : files.list(directory);
    }
}
