package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AT_EMPTY_PATH;
import static dev.cordon.sandbox.linux.Abi.AT_FDCWD;
import static dev.cordon.sandbox.linux.Abi.AT_SYMLINK_NOFOLLOW;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.S_IRUSR;
import static dev.cordon.sandbox.linux.Errno.ENOENT;
import static dev.cordon.sandbox.linux.SeccompProgram.hasFlag;
import static dev.cordon.sandbox.linux.SeccompProgram.masked;
import static dev.cordon.sandbox.linux.SyscallFilters.ask;
import static java.util.Objects.requireNonNull;

import dev.cordon.policy.NativeText;
import dev.cordon.sandbox.linux.SeccompProgram.Condition;
import dev.cordon.sandbox.linux.SeccompProgram.Row;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Opens copies without their tokens in place of configuration files, where no mount can. The name still shows the real file's size
 * and inode, and {@code cp} and archivers give up on an open file that differs. So a copy is padded to that size, and {@code fstat}
 * describes the real file. Copies get descriptors from a range of their own, so that no other {@code fstat} has to wait.
 */
final class Substitutes {
    static final List<Syscall> CALLS = List.of(Syscall.FSTAT, Syscall.NEWFSTATAT, Syscall.STATX);

    /** The last ones that {@code select} and the usual limit allow. */
    private static final int FIRST_DESCRIPTOR = 1008;

    private static final int DESCRIPTORS = 16;

    /** Where the size lies in each struct, on both processors. */
    private static final int ST_SIZE = 48;

    private static final int STX_SIZE = 40;

    private static final int MAX_PADDED_BYTES = 16 << 20;

    private final Map<Path, String> texts;
    private final List<Path> files;

    Substitutes(Map<Path, String> texts) {
        this.texts = texts;
        this.files = List.copyOf(texts.keySet());
    }

    List<Row> supervised() {
        Condition inRange = masked(0, -DESCRIPTORS, FIRST_DESCRIPTOR);
        return texts.isEmpty()
                ? List.of()
                : List.of(
                        ask(Syscall.FSTAT, inRange),
                        ask(Syscall.NEWFSTATAT, inRange, hasFlag(3, AT_EMPTY_PATH)),
                        ask(Syscall.STATX, inRange, hasFlag(2, AT_EMPTY_PATH)));
    }

    boolean standsFor(Path file) {
        return texts.containsKey(file);
    }

    /** Ends the call with a copy of {@code real}, opened with these flags. */
    long open(Call call, CallerView.Found real, int flags, int descriptorFlags) {
        Fd copy = call.keep(Fd.inMemory(nameOf(real.path()), padded(real)));
        // A new file in memory lets everyone write and execute it.
        Refusal.unless(PathCalls.changeMode(
                Path.of(copy.procPath()), Stat.of(real.file()).mode() | S_IRUSR));
        Fd opened = call.keep(Fd.open(copy.procPath(), flags));
        OptionalInt number = freeDescriptor(call);
        return number.isPresent() && call.answerAs(number.getAsInt(), opened, descriptorFlags) >= 0
                ? Attempt.ANSWERED
                : call.answerOpen(opened, descriptorFlags);
    }

    /** With a last line of spaces, which every one of these formats passes over. */
    private byte[] padded(CallerView.Found real) {
        byte[] text = NativeText.toBytes(requireNonNull(texts.get(real.path())));
        byte[] padded = Arrays.copyOf(text, Math.max(text.length, (int)
                Math.min(Stat.of(real.file()).size(), MAX_PADDED_BYTES)));
        if (padded.length > text.length) {
            Arrays.fill(padded, text.length, padded.length, (byte) ' ');
            padded[text.length] = '\n';
            padded[padded.length - 1] = '\n';
        }
        return padded;
    }

    /** None for a caller that counts on the lowest number, having closed a standard stream, or that could be about to take these itself. */
    private static OptionalInt freeDescriptor(Call call) {
        IntPredicate isOpen = number -> Stat.of(Path.of(linkTo(call, number))).error() != -ENOENT;
        return !IntStream.range(0, 3).allMatch(isOpen) || isOpen.test(FIRST_DESCRIPTOR - DESCRIPTORS)
                ? OptionalInt.empty()
                : IntStream.range(FIRST_DESCRIPTOR, FIRST_DESCRIPTOR + DESCRIPTORS)
                        .filter(isOpen.negate())
                        .findFirst();
    }

    /** A caller that forges the name of a copy learns only what {@code stat} tells it anyway. */
    Attempt describe(Call call) {
        boolean ofDescriptor = call.syscall == Syscall.FSTAT
                || call.argument(1) == 0
                || call.readPath(call.argument(1)).isEmpty();
        String link = linkTo(call, call.intArgument(0));
        if (!ofDescriptor || Stat.of(Path.of(link)).error() != 0) {
            return Attempt.of(Attempt.PROCEED);
        }
        String shown = CallerPaths.readLink(link);
        return Attempt.of(files.stream()
                .filter(file -> shown.equals("/memfd:" + nameOf(file) + " (deleted)"))
                .findFirst()
                .map(file -> describe(
                        call, file, Stat.of(call.keep(Fd.open(link, O_PATH))).size()))
                .orElse(Attempt.PROCEED));
    }

    /** The size stays the copy's, since the host may have changed the real file. */
    private static long describe(Call call, Path file, long size) {
        try (Memory memory = new Memory()) {
            boolean extended = call.syscall == Syscall.STATX;
            int length = extended ? Stat.STATX_BYTES : Native.ARCHITECTURE.statBytes;
            Memory.Block fields = memory.allocate(length);
            long path = memory.string(NativeText.of(file));
            long result = extended
                    ? Native.syscall(
                            Syscall.STATX, AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, call.argument(3), fields.address())
                    : Native.syscall(Syscall.NEWFSTATAT, AT_FDCWD, path, fields.address(), AT_SYMLINK_NOFOLLOW);
            if (result != 0) {
                return Attempt.PROCEED;
            }
            fields.bytes().putLong(extended ? STX_SIZE : ST_SIZE, size);
            call.write(call.argument(extended ? 4 : call.syscall == Syscall.FSTAT ? 1 : 2), fields.copy(length));
            // A result that the caller missed must not be kept for a repeat, whose buffer would stay unfilled.
            call.answer(0);
            return Attempt.ANSWERED;
        }
    }

    private String nameOf(Path file) {
        return "cordon-copy-" + files.indexOf(file);
    }

    private static String linkTo(Call call, int descriptor) {
        return "/proc/" + call.thread + "/fd/" + descriptor;
    }
}
