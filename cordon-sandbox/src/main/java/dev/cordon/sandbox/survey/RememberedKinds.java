package dev.cordon.sandbox.survey;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks the host for each path's kind only once. It serves one short task on one thread, since it sees no later change. */
public final class RememberedKinds implements FileView {
    private final FileView host;
    private final Map<Path, FileKind> kinds = new HashMap<>();

    private RememberedKinds(FileView host) {
        this.host = host;
    }

    public static FileView of(FileView files) {
        return files instanceof RememberedKinds ? files : new RememberedKinds(files);
    }

    @Override
    public FileKind kind(Path path) {
        FileKind kind = kinds.get(path);
        if (kind == null) {
            kind = kinds.get(path.getParent()) == FileKind.MISSING ? FileKind.MISSING : host.kind(path);
            kinds.put(path, kind);
        }
        return kind;
    }

    @Override
    public Path readLink(Path link) {
        return host.readLink(link);
    }

    @Override
    public Optional<List<Child>> list(Path directory) {
        return host.list(directory);
    }

    @Override
    public boolean isBlind(Path path) {
        return host.isBlind(path);
    }

    @Override
    public Aliases aliases() {
        return host.aliases();
    }

    @Override
    public Path canonical(Path existing) {
        return host.canonical(existing);
    }
}
