package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_FDCWD;
import static dev.cordon.sandbox.linux.Abi.IN_DONT_FOLLOW;
import static dev.cordon.sandbox.linux.Abi.S_IFLNK;
import static dev.cordon.sandbox.linux.Errno.EACCES;
import static dev.cordon.sandbox.linux.Errno.EINVAL;
import static dev.cordon.sandbox.linux.Errno.ELOOP;
import static dev.cordon.sandbox.linux.Errno.ENODATA;
import static dev.cordon.sandbox.linux.Errno.ENOENT;

import dev.cordon.policy.NativeText;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Watches a file, or reads its attributes or a link's text. Landlock does not cover these, so none is left to the kernel. */
final class InspectionCalls {
    static final List<Syscall> CALLS = List.of(
            Syscall.INOTIFY_ADD_WATCH,
            Syscall.GETXATTR,
            Syscall.LGETXATTR,
            Syscall.LISTXATTR,
            Syscall.LLISTXATTR,
            Syscall.READLINK,
            Syscall.READLINKAT);

    private static final int MAX_LINK_BYTES = 4096;
    private static final Set<Path> SELF = Set.of(Path.of("/proc/self"), Path.of("/proc/thread-self"));

    private final Reach reach;
    private final CallerView view;

    InspectionCalls(Reach reach, CallerView view) {
        this.reach = reach;
        this.view = view;
    }

    /** It answers by itself, since a result that the caller missed must not be kept for a repeat, whose buffer would stay unfilled. */
    Attempt answer(Call call) {
        call.answer(result(call));
        return Attempt.of(Attempt.ANSWERED);
    }

    private long result(Call call) {
        try (Memory memory = new Memory()) {
            return switch (call.syscall) {
                case INOTIFY_ADD_WATCH -> watch(call, memory);
                case READLINK -> readLink(call, FileChange.plain(call, 0), 1, memory);
                case READLINKAT -> readLink(call, FileChange.at(call, 0), 2, memory);
                default -> readAttributes(call, memory);
            };
        }
    }

    private long watch(Call call, Memory memory) {
        Fd watcher = call.borrow(call.intArgument(0));
        int mask = call.intArgument(2);
        CallerView.Found found = view.find(call, FileChange.plain(call, 1), (mask & IN_DONT_FOLLOW) == 0);
        return reach.mayInspect(found)
                ? Native.syscall(
                        Syscall.INOTIFY_ADD_WATCH,
                        watcher.number(),
                        memory.string(found.file().procPath()),
                        mask & ~IN_DONT_FOLLOW)
                : -EACCES;
    }

    /** A hidden file seems to have none, since {@code ls -l} reports any other error. */
    private long readAttributes(Call call, Memory memory) {
        boolean lists = call.syscall == Syscall.LISTXATTR || call.syscall == Syscall.LLISTXATTR;
        CallerView.Found found = view.find(
                call, FileChange.plain(call, 0), call.syscall == Syscall.GETXATTR || call.syscall == Syscall.LISTXATTR);
        if (!reach.mayInspect(found)) {
            return lists ? 0 : -ENODATA;
        }
        int buffer = lists ? 1 : 2;
        long asked = call.argument(buffer + 1);
        int size = asked < 0 ? AttributeCalls.MAX_VALUE_BYTES : (int) Math.min(asked, AttributeCalls.MAX_VALUE_BYTES);
        Memory.Block value = memory.allocate(size);
        long path = memory.string(found.file().procPath());
        long length = Refusal.unless(
                lists
                        ? Native.syscall(Syscall.LISTXATTR, path, value.address(), size)
                        : Native.syscall(
                                Syscall.GETXATTR,
                                path,
                                memory.string(call.readPath(call.argument(1))),
                                value.address(),
                                size));
        // With no room, the caller asks for the length alone.
        call.write(call.argument(buffer), value.copy((int) Math.min(length, size)));
        return length;
    }

    private long readLink(Call call, FileChange.Name name, int buffer, Memory memory) {
        int size = call.intArgument(buffer + 1);
        if (size <= 0) {
            return -EINVAL;
        }
        // realpath asks about every part of a path, so this is the usual case. It tells no more than stat does.
        int look = name.path().startsWith("/") ? CallerView.lookPlainly(name.path()) : -ELOOP;
        if (look == 0 || look == -ENOENT) {
            return look == 0 ? -EINVAL : look;
        }

        CallerView.Found link = name.path().isEmpty() && name.directory() != AT_FDCWD
                ? CallerView.found(call.borrow(name.directory()))
                : view.find(call, name, false);
        if (!Stat.of(link.file()).is(S_IFLNK)) {
            return name.path().isEmpty() ? -ENOENT : -EINVAL;
        }
        if (!reach.mayReadLink(link)) {
            return -EACCES;
        }
        byte[] text = SELF.contains(link.path())
                ? NativeText.toBytes(
                        CallerView.process(call, String.valueOf(link.path().getFileName()))
                                .substring("/proc/".length()))
                : textOf(link.file(), memory);
        int length = Math.min(text.length, size);
        call.write(call.argument(buffer), Arrays.copyOf(text, length));
        return length;
    }

    private static byte[] textOf(Fd link, Memory memory) {
        Memory.Block text = memory.allocate(MAX_LINK_BYTES);
        return text.copy((int) Refusal.unless(
                Native.syscall(Syscall.READLINKAT, link.number(), memory.string(""), text.address(), MAX_LINK_BYTES)));
    }
}
