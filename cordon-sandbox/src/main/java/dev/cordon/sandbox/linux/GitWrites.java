package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_REMOVEDIR;
import static dev.cordon.sandbox.linux.Abi.O_ACCMODE;
import static dev.cordon.sandbox.linux.Abi.O_APPEND;
import static dev.cordon.sandbox.linux.Abi.O_CREAT;
import static dev.cordon.sandbox.linux.Abi.O_EXCL;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.O_TRUNC;
import static dev.cordon.sandbox.linux.Abi.RESOLVE_NO_SYMLINKS;
import static dev.cordon.sandbox.linux.Abi.S_IFDIR;
import static dev.cordon.sandbox.linux.Abi.S_IFREG;
import static dev.cordon.sandbox.linux.Abi.S_IRUSR;
import static dev.cordon.sandbox.linux.Abi.S_IRWXU;
import static dev.cordon.sandbox.linux.Abi.S_ISGID;
import static dev.cordon.sandbox.linux.Errno.EEXIST;
import static dev.cordon.sandbox.linux.Errno.EINVAL;
import static dev.cordon.sandbox.linux.Errno.EIO;
import static dev.cordon.sandbox.linux.Errno.EMFILE;
import static dev.cordon.sandbox.linux.Errno.ENOENT;
import static dev.cordon.sandbox.linux.Errno.ENOTDIR;
import static dev.cordon.sandbox.linux.Errno.EROFS;
import static dev.cordon.sandbox.linux.Errno.EXDEV;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.cordon.policy.CordonException;
import dev.cordon.policy.Denial;
import dev.cordon.policy.NativeText;
import dev.cordon.policy.ShellWords;
import dev.cordon.sandbox.RandomName;
import dev.cordon.sandbox.git.GitContent;
import dev.cordon.sandbox.git.GitFile;
import dev.cordon.sandbox.git.UnsafeWrite;
import dev.cordon.sandbox.survey.FileView;
import dev.cordon.sandbox.survey.Repository;
import dev.cordon.sandbox.survey.Survey;
import dev.cordon.sandbox.survey.Trust;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Makes, on a command's behalf, the changes to a read-only git directory that {@link GitFile} lists. They happen at once and
 * under git's own locks, so the host's git can work beside it, and a killed run loses nothing.
 */
final class GitWrites implements AutoCloseable {
    private static final int MAX_TEMPORARIES = 10_000;
    private static final int FILE_MODES = 0b110_110_100;
    private static final int DIRECTORY_MODES = S_ISGID | 0b111_111_101;

    private final Repository repository;
    private final Consumer<Denial> refusals;
    private final GitContent content;

    /** The command's own. Each is held open, so that no later file can have its number. */
    private final Map<Path, Fd> temporaries = new HashMap<>();

    GitWrites(Repository repository, Survey survey, FileView files, Consumer<Denial> refusals) {
        this.repository = repository;
        this.refusals = refusals;
        if (files.kind(repository.common().resolve("reftable")).exists()) {
            throw new CordonException("--allow-git-commit cannot check the reftable in " + repository.common()
                    + ". Convert it first: git refs migrate --ref-format=files");
        }
        Path git = new Trust(survey.policy(), files)
                .findProgram("git")
                .orElseThrow(
                        () -> new CordonException(
                                "--allow-git-commit needs git on PATH, outside the workspace and other writable directories. Install it."));
        try {
            this.content = new GitContent(repository, survey, new HostGit(git, repository));
        } catch (UnsafeWrite _) {
            throw new CordonException("--allow-git-commit: git cannot read " + repository.gitDirectory()
                    + ". Run `git status` there to see why.");
        }
        if (content.splitsIndex()) {
            throw new CordonException(
                    "--allow-git-commit cannot check a split index. Turn it off first: git config core.splitIndex false && git update-index --no-split-index");
        }
    }

    long answer(Call call, FileChange change, Path source, Path target) {
        boolean exists = Stat.of(target).error() == 0;
        if (change.isFutile(exists)) {
            // The read-only mount would give another error, which git reports.
            return exists ? -EEXIST : -ENOENT;
        }
        try {
            return switch (change.kind()) {
                case OPEN -> open(call, change, target);
                case MAKE_DIRECTORY -> PathCalls.makeDirectory(directory(target), change.mode() & DIRECTORY_MODES);
                case REMOVE_DIRECTORY ->
                    Stat.of(target).is(S_IFDIR) ? PathCalls.remove(directory(target), AT_REMOVEDIR) : -ENOTDIR;
                case REMOVE -> remove(target);
                case RENAME ->
                    !repository.holds(source) ? -EXDEV : change.flags() == 0 ? rename(source, target) : -EINVAL;
                case CHANGE_MODE -> changeMode(target, change.mode());
                case TOUCH -> PathCalls.touch(require(target, file -> file == GitFile.OBJECT || file == GitFile.PACK));
                // Git then renames its file.
                case MAKE_LINK, MAKE_SYMLINK, MAKE_NODE -> -EROFS;
            };
        } catch (UnsafeWrite | CordonException e) {
            // Git tries this after each commit, and does without.
            if (!target.endsWith("objects/maintenance.lock")) {
                refusals.accept(new Denial(
                        String.valueOf(e.getMessage()),
                        "It is beyond --allow-git-commit. Do it outside, or trust the command with --write "
                                + ShellWords.quote(repository.common())));
            }
            return -EROFS;
        }
    }

    private long open(Call call, FileChange change, Path path) {
        boolean isNew = change.has(O_EXCL) && is(path, file -> file == GitFile.TEMPORARY);
        if (!isNew && !isOwn(path)) {
            require(
                    path,
                    file -> file == GitFile.NOTE
                            || (file == GitFile.LOG && change.has(O_APPEND) && !change.has(O_TRUNC)));
        }
        if (isNew && temporaries.size() >= MAX_TEMPORARIES) {
            return -EMFILE;
        }
        int flags = change.flags() & (O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND);
        int mode = change.has(O_CREAT) ? change.mode() & FILE_MODES : 0;
        Fd file = call.keep(Fd.CWD.openBelow(NativeText.of(path), flags, mode, RESOLVE_NO_SYMLINKS));
        if (isNew) {
            own(path, Fd.open(file.procPath(), O_PATH));
        }
        long given = call.answerOpen(file, change.flags());
        if (given != Attempt.ANSWERED && isNew) {
            // The caller will ask again, and must not find its own lock in the way.
            remove(path);
        }
        return given;
    }

    private long remove(Path path) {
        if (isOwn(path)) {
            requireNonNull(temporaries.remove(path)).close();
        } else {
            require(path, file -> file == GitFile.NOTE || (file.isRemovable() && holdsLockOfRef(path)));
        }
        return PathCalls.remove(path, 0);
    }

    private long rename(Path source, Path target) {
        if (!isOwn(source)) {
            return Stat.of(source).is(S_IFREG)
                    ? PathCalls.rename(
                            require(source, file -> file == GitFile.LOG), require(target, file -> file == GitFile.LOG))
                    : -ENOENT;
        }
        GitFile kind = GitFile.at(repository, target).orElseThrow(() -> refusal(target));
        if (kind == GitFile.TEMPORARY) {
            long result = isOwn(target) || Stat.of(target).error() != 0 ? PathCalls.rename(source, target) : -EEXIST;
            if (result == 0) {
                own(target, requireNonNull(temporaries.remove(source)));
            }
            return result;
        }
        // Only the holder of a file's lock may replace it.
        if (kind != GitFile.OBJECT && !isOwn(lockOf(target))) {
            throw refusal(target);
        }
        long result = install(kind, source, target);
        return result == 0 ? remove(source) : result;
    }

    /** The command may still have its file open, so it is a copy that is checked and goes in. */
    private long install(GitFile kind, Path source, Path target) {
        Path copy = target.resolveSibling(".cordon-" + RandomName.next() + ".lock");
        try {
            try (FileChannel from = FileChannel.open(source, NOFOLLOW_LINKS);
                    FileChannel to = FileChannel.open(copy, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                long size = from.size();
                if (size > kind.maxBytes() || to.transferFrom(from, 0, size) != size) {
                    throw new UnsafeWrite("over " + (kind.maxBytes() >> 20) + " MiB in " + target);
                }
            }
            if (!content.admit(kind, target, copy)) {
                return 0;
            }
            // By an index's time git knows which files may have changed unseen.
            Files.setLastModifiedTime(copy, Files.getLastModifiedTime(source));
            PathCalls.changeMode(copy, Stat.of(source).mode() & FILE_MODES);
            return PathCalls.rename(copy, target);
        } catch (IOException _) {
            return -EIO;
        } finally {
            PathCalls.remove(copy, 0);
        }
    }

    /** So a branch goes when git deletes it, and not with an {@code rm -r}. */
    private boolean holdsLockOfRef(Path refOrLog) {
        Path logs = repository.common().resolve("logs");
        return isOwn(
                lockOf(refOrLog.startsWith(logs) ? repository.common().resolve(logs.relativize(refOrLog)) : refOrLog));
    }

    private static Path lockOf(Path file) {
        return NativeText.toPath(NativeText.of(file) + ".lock");
    }

    /** Git does this in a repository that a group shares. */
    private long changeMode(Path path, int mode) {
        if (Stat.of(path).is(S_IFDIR)) {
            return PathCalls.changeMode(directory(path), (mode & DIRECTORY_MODES) | S_IRWXU);
        }
        Path file = isOwn(path) ? path : require(path, kind -> kind.isWrittenInPlace() || kind == GitFile.OBJECT);
        return Stat.of(file).is(S_IFREG) ? PathCalls.changeMode(file, (mode & FILE_MODES) | S_IRUSR) : -EROFS;
    }

    private void own(Path path, Fd file) {
        Optional.ofNullable(temporaries.put(path, file)).ifPresent(Fd::close);
    }

    private boolean isOwn(Path path) {
        Fd held = temporaries.get(path);
        return held != null && Stat.of(held).isSameFile(Stat.of(path));
    }

    private boolean is(Path path, Predicate<GitFile> kinds) {
        return GitFile.at(repository, path).filter(kinds).isPresent();
    }

    private Path require(Path path, Predicate<GitFile> kinds) {
        if (!is(path, kinds)) {
            throw refusal(path);
        }
        return path;
    }

    private Path directory(Path path) {
        if (!GitFile.isDirectory(repository, path)) {
            throw refusal(path);
        }
        return path;
    }

    private static UnsafeWrite refusal(Path path) {
        return new UnsafeWrite("a write to " + path);
    }

    /** A lock that a killed git left would stop the host's. */
    @Override
    public void close() {
        List.copyOf(temporaries.keySet()).stream().filter(this::isOwn).forEach(this::remove);
        temporaries.values().forEach(Fd::close);
        temporaries.clear();
    }
}
