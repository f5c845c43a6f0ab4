package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_EMPTY_PATH;
import static dev.cordon.sandbox.linux.Abi.AT_SYMLINK_NOFOLLOW;
import static dev.cordon.sandbox.linux.Abi.STATX_BASIC_STATS;
import static dev.cordon.sandbox.linux.Abi.STATX_BTIME;
import static dev.cordon.sandbox.linux.Abi.ST_RDONLY;
import static dev.cordon.sandbox.linux.Abi.S_IFDIR;
import static dev.cordon.sandbox.linux.Abi.S_IFLNK;
import static dev.cordon.sandbox.linux.Abi.S_IFMT;
import static dev.cordon.sandbox.linux.Abi.S_IFREG;
import static dev.cordon.sandbox.linux.Abi.S_IFSOCK;
import static dev.cordon.sandbox.linux.Abi.S_IRUSR;
import static dev.cordon.sandbox.linux.Abi.S_ISGID;
import static dev.cordon.sandbox.linux.Abi.S_ISVTX;
import static dev.cordon.sandbox.linux.Abi.S_IXGRP;
import static dev.cordon.sandbox.linux.Abi.S_IXOTH;
import static dev.cordon.sandbox.linux.Abi.S_IXUSR;
import static dev.cordon.sandbox.linux.Errno.ENOENT;
import static dev.cordon.sandbox.linux.Errno.ENOTDIR;

import dev.cordon.policy.NativeText;
import dev.cordon.sandbox.survey.FileKind;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** What {@code statx} says of a file. If it failed, {@code error} is the negated error number and the rest is zero. */
record Stat(int error, int mode, int owner, int links, long device, long inode, long size, long birthNanos) {
    static final int STATX_BYTES = 256;

    private static final int OWNER_READ_MARK = S_ISVTX | S_IRUSR;

    /** The modes by which every run knows a placeholder. Nothing else is sticky and yet writable by nobody. */
    static final int PLACEHOLDER_MODE = S_IFSOCK | OWNER_READ_MARK;

    static final int PLACEHOLDER_FILE_MODE = S_IFREG | OWNER_READ_MARK;
    static final int PLACEHOLDER_DIRECTORY_MODE = S_IFDIR | OWNER_READ_MARK | S_IXUSR;

    static Stat of(Fd file) {
        return file.isOpen() ? at(file, "") : new Stat(file.number(), 0, 0, 0, 0, 0, 0, 0);
    }

    static Stat of(Path path) {
        return at(Fd.CWD, NativeText.of(path));
    }

    /** Does not follow a link at the end. */
    static Stat at(Fd directory, String name) {
        try (Memory memory = new Memory()) {
            Memory.Block statx = memory.allocate(STATX_BYTES);
            int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
            long result = Native.retrying(
                    Syscall.STATX,
                    directory.number(),
                    memory.string(name),
                    flags,
                    STATX_BASIC_STATS | STATX_BTIME,
                    statx.address());
            ByteBuffer fields = statx.bytes();
            return new Stat(
                    (int) result,
                    Short.toUnsignedInt(fields.getShort(28)),
                    fields.getInt(20),
                    fields.getInt(16),
                    fields.getLong(136),
                    fields.getLong(32),
                    fields.getLong(40),
                    fields.getLong(80) * 1_000_000_000L + fields.getInt(88));
        }
    }

    /** Whether a file lies on a read-only mount. */
    static boolean isReadOnlyMount(Fd file) {
        try (Memory memory = new Memory()) {
            Memory.Block statfs = memory.allocate(120);
            Errno.check(Native.retrying(Syscall.FSTATFS, file.number(), statfs.address()), "read a mount's flags");
            return (statfs.bytes().getLong(80) & ST_RDONLY) != 0;
        }
    }

    /** Tells a file from a later one that has taken its inode number. */
    String lifeId() {
        return inode + "-" + birthNanos;
    }

    boolean is(int type) {
        return (mode & S_IFMT) == type;
    }

    boolean isProgram() {
        return is(S_IFREG) && (mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0;
    }

    boolean isPlainFile() {
        return is(S_IFREG) && !isProgram();
    }

    boolean isSameFile(Stat other) {
        return error == 0 && other.error == 0 && device == other.device && inode == other.inode;
    }

    FileKind kind() {
        if (error != 0) {
            return error == -ENOENT || error == -ENOTDIR ? FileKind.MISSING : FileKind.UNREACHABLE;
        }
        // A new directory inherits the set-group-ID bit.
        return switch (mode & ~S_ISGID) {
            case PLACEHOLDER_MODE, PLACEHOLDER_FILE_MODE -> FileKind.PLACEHOLDER;
            case PLACEHOLDER_DIRECTORY_MODE -> FileKind.PLACEHOLDER_DIRECTORY;
            default -> kindOfType(mode & S_IFMT);
        };
    }

    static FileKind kindOfType(int type) {
        return switch (type) {
            case S_IFDIR -> FileKind.DIRECTORY;
            case S_IFREG -> FileKind.FILE;
            case S_IFLNK -> FileKind.LINK;
            default -> FileKind.SPECIAL;
        };
    }
}
