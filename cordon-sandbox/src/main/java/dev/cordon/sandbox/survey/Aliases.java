package dev.cordon.sandbox.survey;

import java.nio.file.Path;
import java.util.Set;

/** The other real paths that a file has, because the host has mounted it, or a directory above it, more than once. */
@FunctionalInterface
public interface Aliases {
    Aliases NONE = _ -> Set.of();

    /** For a missing file, the paths that it would have. */
    Set<Path> of(Path real);
}
