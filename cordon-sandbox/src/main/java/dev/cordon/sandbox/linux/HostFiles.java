package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.S_IFMT;
import static dev.cordon.sandbox.linux.Errno.EACCES;
import static dev.cordon.sandbox.linux.Errno.ELOOP;
import static dev.cordon.sandbox.linux.Errno.ENOENT;
import static dev.cordon.sandbox.linux.Errno.ENOTDIR;
import static dev.cordon.sandbox.linux.Errno.EPERM;

import dev.cordon.policy.NativeText;
import dev.cordon.sandbox.survey.Aliases;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The host's files. Listings come from {@code getdents64}, which tells each name's type without a call per file. */
public final class HostFiles implements FileView {
    private static final int BUFFER_BYTES = 8 << 10;
    private static final int D_RECLEN = 16;
    private static final int D_TYPE = 18;
    private static final int D_NAME = 19;

    @Override
    public FileKind kind(Path path) {
        return Stat.of(path).kind();
    }

    @Override
    public Aliases aliases() {
        return MountAliases.in(HostMount.all());
    }

    @Override
    public boolean isBlind(Path path) {
        return !Files.isReadable(path) && Files.isDirectory(path) && Files.isExecutable(path);
    }

    @Override
    public Optional<List<Child>> list(Path path) {
        // The final dot also asks for the right to enter, without which the names are of no use.
        try (Fd directory = Fd.openDirectory(path.resolve("."))) {
            return switch (-directory.number()) {
                case ENOENT, ENOTDIR, ELOOP -> Optional.of(List.of());
                case EACCES, EPERM -> Optional.empty();
                default -> {
                    if (!directory.isOpen()) {
                        throw Errno.failure(directory.number(), "list " + path);
                    }
                    yield Optional.of(list(directory));
                }
            };
        }
    }

    /** The names in an open directory. */
    static List<Child> list(Fd directory) {
        List<Child> children = new ArrayList<>();
        try (Memory memory = new Memory()) {
            Memory.Block buffer = memory.allocate(BUFFER_BYTES);
            long size;
            while ((size = Native.retrying(Syscall.GETDENTS64, directory.number(), buffer.address(), BUFFER_BYTES))
                    > 0) {
                parse(directory, buffer.copy((int) size), children);
            }
            if (size != -ENOENT) {
                Errno.check(size, "list a directory");
            }
        }
        return children;
    }

    private static void parse(Fd directory, byte[] entries, List<Child> children) {
        for (int at = 0; at < entries.length; at += (entries[at + D_RECLEN] & 0xFF) | entries[at + D_RECLEN + 1] << 8) {
            int end = at + D_NAME;
            while (entries[end] != 0) {
                end++;
            }
            String name = NativeText.of(entries, at + D_NAME, end - at - D_NAME);
            if (!name.equals(".") && !name.equals("..")) {
                // d_type is the top of st_mode, or zero where the file system does not keep it.
                int type = entries[at + D_TYPE] << 12;
                children.add(new Child(
                        name,
                        Stat.kindOfType(
                                type != 0 ? type : Stat.at(directory, name).mode() & S_IFMT)));
            }
        }
    }
}
