package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.O_ACCMODE;
import static dev.cordon.sandbox.linux.Abi.O_CLOEXEC;
import static dev.cordon.sandbox.linux.Abi.O_RDONLY;
import static dev.cordon.sandbox.linux.Abi.SEEK_CUR;
import static dev.cordon.sandbox.linux.Abi.SEEK_SET;
import static dev.cordon.sandbox.linux.Abi.S_IFCHR;
import static dev.cordon.sandbox.linux.Abi.S_IFDIR;
import static dev.cordon.sandbox.linux.Abi.S_IFIFO;
import static dev.cordon.sandbox.linux.Abi.S_IFREG;
import static dev.cordon.sandbox.linux.Abi.S_IFSOCK;

import dev.cordon.policy.Access;
import dev.cordon.policy.CordonException;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.SystemPaths;
import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.survey.FileView;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * The command's standard streams. Bubblewrap never has them: they are put in at the gate, so its own messages stay
 * apart from the command's.
 */
final class StandardStreams implements AutoCloseable {
    private static final Path CONSOLE = Path.of("/dev/console");

    private final List<Fd> streams = new ArrayList<>();
    private final List<Fd> pipeEnds = new ArrayList<>();
    private final List<Mount> mounts = new ArrayList<>();
    /** The streams that the command gets anew, from these read-only mounts. */
    private final Map<Integer, Path> views = new HashMap<>();

    /** Each with its original. */
    private final List<Map.Entry<Fd, Fd>> reopened = new ArrayList<>();

    private Optional<CommandInput> toCommand = Optional.empty();
    private final InputStream[] fromCommand = {InputStream.nullInputStream(), InputStream.nullInputStream()};
    private final List<CommandOutput> outputs = new ArrayList<>();
    private final Optional<Fd> input;

    /** @param input takes the place of the command's own, and stays the caller's to close */
    StandardStreams(Optional<Fd> input) {
        this.input = input;
    }

    void open(Command command, PathRules rules) {
        open(command, number -> inherit(number, rules));
    }

    /** For a sandbox that has no mounts, and judges a file that is opened anew by its path. */
    List<Fd> openPlainly(Command command) {
        open(command, number -> requireNoDirectory(new Fd(number)));
        return streams;
    }

    /** For a sandbox whose mounts stand already. Only a pipe, a socket or a terminal is sure to open nothing more than itself. */
    List<Fd> openLate(Command command) {
        open(command, number -> {
            Fd stream = new Fd(number);
            Stat stat = Stat.of(stream);
            if (stat.isSameFile(Stat.of(Path.of("/dev/null")))) {
                // Root could change the mode of the host's own through it.
                return nothing(number);
            }
            if (!stat.is(S_IFIFO)
                    && !stat.is(S_IFSOCK)
                    && !Terminal.is(stream)
                    && (!stat.is(S_IFREG) || isReadOnlyInNameOnly(stream, stat))) {
                throw new CordonException("a command in a session cannot inherit descriptor " + number
                        + ", through which it could change a file. Pipe it instead.");
            }
            return stream;
        });
        return streams;
    }

    private void open(Command command, IntFunction<Fd> inherited) {
        IntFunction<Fd> own = number -> command.isPiped(number) ? pipe(number) : inherited.apply(number);
        streams.add(input.orElseGet(() -> own.apply(0)));
        streams.add(own.apply(1));
        streams.add(command.mergesErrors() ? streams.get(1) : own.apply(2));
    }

    /** The mounts that these streams need in the sandbox. */
    List<Mount> mounts() {
        return mounts;
    }

    OutputStream toCommand() {
        return toCommand.isPresent() ? toCommand.get() : OutputStream.nullOutputStream();
    }

    InputStream fromCommand(int number) {
        return fromCommand[number - 1];
    }

    private Fd pipe(int number) {
        Fd own = openPipe(number);
        if (number == 0) {
            toCommand = Optional.of(new CommandInput(own));
        } else {
            outputs.add(new CommandOutput(own));
            fromCommand[number - 1] = new BufferedInputStream(outputs.getLast());
        }
        return pipeEnds.getLast();
    }

    /** A pipe that is empty, or whose content is dropped. */
    private Fd nothing(int number) {
        Fd own = openPipe(number);
        if (number == 0) {
            own.close();
        } else {
            new CommandOutput(own).cutOff();
        }
        return pipeEnds.getLast();
    }

    /** Notes the command's end, and returns the other. */
    private Fd openPipe(int number) {
        List<Fd> ends = Fd.pipe();
        pipeEnds.add(ends.get(number == 0 ? 0 : 1));
        return ends.get(number == 0 ? 1 : 0);
    }

    /** Ends the output of a command that may have left processes behind. */
    void cutOff() {
        outputs.forEach(CommandOutput::cutOff);
    }

    private Fd inherit(int number, PathRules rules) {
        Fd stream = requireNoDirectory(new Fd(number));
        Stat stat = Stat.of(stream);
        if (!stat.is(S_IFCHR) && !stat.is(S_IFREG)) {
            return stream;
        }
        Path path = new HostFiles().readLink(Path.of(stream.procPath()));
        if (stat.is(S_IFCHR)
                && path.startsWith("/dev/pts")
                && mounts.stream().noneMatch(m -> m.path().equals(CONSOLE))
                && Stat.of(path).isSameFile(stat)) {
            // A terminal needs a name inside, or ttyname() fails.
            mounts.add(new Mount(Mount.Kind.DEVICE, CONSOLE, path));
        } else if (isReadOnlyInNameOnly(stream, stat) && rules.access(path) != Access.WRITE) {
            if (!Stat.of(path).isSameFile(stat)) {
                throw new CordonException("cannot keep " + path + " read-only as descriptor " + number
                        + ", since Cordon cannot reach it by name. Pipe it in instead.");
            }
            Path view = SystemPaths.DEV.resolve(".stream" + number);
            views.put(number, view);
            mounts.add(new Mount(Mount.Kind.READ, view, path));
        } else if (SystemPaths.STANDARD_DEVICES.contains(path)
                && !path.endsWith("tty")
                && stat.owner() == Privilege.currentUid()) {
            // Root could change the mode of the host's /dev/null through it.
            views.put(number, path);
        }
        return stream;
    }

    private static Fd requireNoDirectory(Fd stream) {
        if (Stat.of(stream).is(S_IFDIR)) {
            throw new CordonException("descriptor " + stream.number()
                    + " is a directory, which would lead out of the sandbox. Redirect it from a file or a pipe.");
        }
        return stream;
    }

    /** Through {@code /proc/self/fd} the command could open such a file again, for writing, on the host's own mount. */
    private static boolean isReadOnlyInNameOnly(Fd stream, Stat stat) {
        boolean deletedOrWritable = stat.links() == 0 || (stream.flags() & O_ACCMODE) != O_RDONLY;
        return (stat.is(S_IFREG) && !deletedOrWritable)
                && (stat.owner() == Privilege.currentUid() || Files.isWritable(Path.of(stream.procPath())));
    }

    /** Gives the streams to the command's process, and checks that it keeps no other descriptor. */
    void deliver(Call process, Fd root) {
        for (int number = 0; number < 3; number++) {
            Fd stream = streams.get(number);
            // Errors that are merged into the output go through its view too.
            Path view = views.get(stream.number() == 1 ? 1 : number);
            if (view != null) {
                Fd copy = root.openInRoot(view.toString(), stream.flags() & O_ACCMODE, 0)
                        .orThrow("reopen descriptor " + number);
                reopened.add(Map.entry(copy, stream));
                copyPosition(stream, copy);
                stream = copy;
            }
            Errno.check(process.replace(number, stream, 0), "pass on descriptor " + number);
        }
        closePipeEnds();
        for (FileView.Child child :
                new HostFiles().list(Path.of("/proc/" + process.thread + "/fd")).orElseThrow()) {
            int number = Integer.parseInt(child.name());
            if (number > 2 && (ProcStatus.descriptorFlags(process.thread, number) & O_CLOEXEC) == 0) {
                throw new CordonException("bubblewrap left descriptor " + number + " open. Install a current release.");
            }
        }
    }

    private static void copyPosition(Fd from, Fd to) {
        Native.syscall(Syscall.LSEEK, to.number(), Native.syscall(Syscall.LSEEK, from.number(), 0, SEEK_CUR), SEEK_SET);
    }

    void closePipeEnds() {
        pipeEnds.forEach(Fd::close);
        pipeEnds.clear();
    }

    /** Leaves a reopened file where the command left it, for whatever reads it next. */
    @Override
    public void close() {
        closePipeEnds();
        outputs.forEach(CommandOutput::finish);
        toCommand.ifPresent(CommandInput::close);
        for (Map.Entry<Fd, Fd> pair : reopened) {
            try (Fd copy = pair.getKey()) {
                copyPosition(copy, pair.getValue());
            }
        }
        reopened.clear();
    }
}
