package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_FDCWD;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.RESOLVE_NO_SYMLINKS;
import static dev.cordon.sandbox.linux.Errno.EACCES;
import static dev.cordon.sandbox.linux.Errno.EBADF;
import static dev.cordon.sandbox.linux.Errno.ENOENT;
import static java.util.Objects.requireNonNullElse;

import dev.cordon.policy.NativeText;
import dev.cordon.policy.SystemPaths;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a file as a caller under Landlock sees it. That is as the supervisor does, except in {@code /proc}, whose "self" is Cordon. */
final class CallerView {
    /** A file that is held with {@code O_PATH} until the call ends, and its real path. */
    record Found(Fd file, Path path) {}

    private static final Pattern OWN_PROCESS =
            Pattern.compile("^/proc/(self|thread-self)(?=$|/(?!(root|cwd|fd/\\d+)(/|$)))");
    private static final Pattern LINK_TO_OPEN_FILE =
            Pattern.compile("(?:/dev(?=/fd/)|/proc/(?:self|thread-self|(\\d{1,9})))/(fd/(\\d{1,9})|exe|ns/\\w+)");
    private static final Pattern THROUGH_PROCESS = Pattern.compile("(/proc/\\d+)/(root|cwd|fd/)");
    private static final Map<String, String> STREAMS =
            Map.of("/dev/stdin", "/dev/fd/0", "/dev/stdout", "/dev/fd/1", "/dev/stderr", "/dev/fd/2");
    private static final Path CORDON =
            SystemPaths.PROC.resolve(String.valueOf(ProcessHandle.current().pid()));

    private final Reach reach;

    CallerView(Reach reach) {
        this.reach = reach;
    }

    /** By way of {@code /dev/fd}, the file is a copy of the caller's own descriptor, with its access mode. */
    Found find(Call call, FileChange.Name name, boolean follows) {
        if (name.path().isEmpty()) {
            throw new Refusal(ENOENT);
        }
        refuseOutsiders(name);
        String path = name.path();
        if (path.startsWith("/proc/") || path.startsWith("/dev/")) {
            Matcher link = LINK_TO_OPEN_FILE.matcher(follows ? STREAMS.getOrDefault(path, path) : path);
            if (follows && link.matches()) {
                return found(openFile(call, link));
            }
            path = OWN_PROCESS
                    .matcher(path)
                    .replaceFirst(self ->
                            follows || self.end() < name.path().length() ? process(call, self.group(1)) : self.group());
        }
        int last = path.lastIndexOf('/') + 1;
        if (!follows
                && last > 0
                && (path.startsWith("/proc/") || path.startsWith("/dev/fd/"))
                && last < path.length()) {
            // Its last part may be one of the links that CallerPaths always follows.
            Found directory = find(call, new FileChange.Name(AT_FDCWD, path.substring(0, last)), true);
            return found(call.keep(
                    directory.file.openBelow(path.substring(last), O_PATH | Native.ARCHITECTURE.oNofollow, 0)));
        }
        Found found = found(call.keep(
                CallerPaths.tryOpen(call, name.directory(), path, follows ? 0 : Native.ARCHITECTURE.oNofollow)));
        if (found.path.startsWith(CORDON) && !name.path().contains(String.valueOf(CORDON.getFileName()))) {
            // By way of a link, such as /etc/mtab.
            Path own = Path.of(process(call, "self")).resolve(CORDON.relativize(found.path));
            return found(call.keep(
                    Fd.CWD.openBelow(NativeText.of(own), O_PATH | Native.ARCHITECTURE.oNofollow, RESOLVE_NO_SYMLINKS)));
        }
        return found;
    }

    /** The supervisor could follow an outside process's links, which the caller must not. */
    void refuseOutsiders(FileChange.Name name) {
        Matcher through = THROUGH_PROCESS.matcher(name.path());
        if (through.lookingAt() && !reach.mayRead(Path.of(through.group(1)))) {
            throw new Refusal(EACCES);
        }
    }

    void refuseOutsiders(FileChange change) {
        refuseOutsiders(change.target());
        if (change.kind() != FileChange.Kind.MAKE_SYMLINK) {
            refuseOutsiders(change.source());
        }
    }

    /** What {@code /proc/self} or {@code /proc/thread-self} is to the caller. */
    static String process(Call call, String self) {
        return "/proc/" + call.status().number("Tgid") + (self.equals("self") ? "" : "/task/" + call.thread);
    }

    /** Zero if an absolute path exists, and else a negated error: {@code ELOOP} if it passes a link, or ends in one. */
    static int lookPlainly(String path) {
        try (Fd file = Fd.CWD.openBelow(path, O_PATH, RESOLVE_NO_SYMLINKS)) {
            return Math.min(file.number(), 0);
        }
    }

    static Found found(Fd file) {
        return new Found(file, CallerPaths.pathOf(file));
    }

    /** Such a link leads to a file that may have no name, so its text is of no use. */
    private Fd openFile(Call call, Matcher link) {
        if (link.group(1) == null && link.group(3) != null) {
            try {
                return call.borrow(Integer.parseInt(link.group(3)));
            } catch (Refusal refusal) {
                throw refusal.errno == EBADF ? new Refusal(ENOENT) : refusal;
            }
        }
        Path process = SystemPaths.PROC.resolve(requireNonNullElse(link.group(1), String.valueOf(call.thread)));
        // It is held before it is judged, since its id could pass to another process.
        Fd directory = call.keep(Fd.locate(process));
        if (!reach.mayRead(process)) {
            throw new Refusal(EACCES);
        }
        return call.keep(directory.openBelow(link.group(2), O_PATH, 0));
    }
}
