package dev.cordon.sandbox.survey;

import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/** The other real paths that a file has, because the host has mounted it, or a directory above it, more than once. */
@FunctionalInterface
public interface Aliases {
    /** Not a constant, which would keep its users out of the start-up cache. */
    static Aliases none() {
        return _ -> Set.of();
    }

    /** For a missing file, the paths that it would have. */
    Set<Path> of(Path real);

    default Set<Path> andItself(Path real) {
        Set<Path> all = new TreeSet<>(of(real));
        all.add(real);
        return all;
    }
}
