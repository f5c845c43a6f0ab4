package dev.cordon.sandbox.survey;

import dev.cordon.policy.CordonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The questions that the survey and the planners ask about the host's files. */
public interface FileView {
    /** A name in a directory. A listing does not tell placeholders from other sockets and directories. */
    record Child(String name, FileKind kind) {}

    FileKind kind(Path path);

    /** The text of a symbolic link. */
    default Path readLink(Path link) {
        try {
            return Files.readSymbolicLink(link);
        } catch (IOException e) {
            throw new CordonException("read the link " + link, e);
        }
    }

    /** A directory's names; none if it is gone, and empty if it may not be read. */
    Optional<List<Child>> list(Path directory);

    /** Whether this is a directory that may be entered, and not listed. */
    boolean isBlind(Path path);

    /** As the host's mounts are now. */
    default Aliases aliases() {
        return Aliases.none();
    }

    /** The one name of a file that may have several, such as a short one, or one in other letter case. */
    default Path canonical(Path existing) {
        return existing;
    }
}
