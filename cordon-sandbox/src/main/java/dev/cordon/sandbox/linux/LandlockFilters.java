package dev.cordon.sandbox.linux;

import static dev.cordon.sandbox.linux.Abi.AF_INET;
import static dev.cordon.sandbox.linux.Abi.AF_INET6;
import static dev.cordon.sandbox.linux.Abi.AF_NETLINK;
import static dev.cordon.sandbox.linux.Abi.FIOSETOWN;
import static dev.cordon.sandbox.linux.Abi.F_SETLEASE;
import static dev.cordon.sandbox.linux.Abi.F_SETOWN;
import static dev.cordon.sandbox.linux.Abi.F_SETOWN_EX;
import static dev.cordon.sandbox.linux.Abi.IOPRIO_WHO_PROCESS;
import static dev.cordon.sandbox.linux.Abi.MSG_FASTOPEN;
import static dev.cordon.sandbox.linux.Abi.NETLINK_SOCK_DIAG;
import static dev.cordon.sandbox.linux.Abi.O_ACCMODE;
import static dev.cordon.sandbox.linux.Abi.O_PATH;
import static dev.cordon.sandbox.linux.Abi.PRIO_PROCESS;
import static dev.cordon.sandbox.linux.Abi.PR_SET_DUMPABLE;
import static dev.cordon.sandbox.linux.Abi.RLIMIT_LOCKS;
import static dev.cordon.sandbox.linux.Abi.SIOCSPGRP;
import static dev.cordon.sandbox.linux.Errno.EACCES;
import static dev.cordon.sandbox.linux.Errno.EINVAL;
import static dev.cordon.sandbox.linux.Errno.ENOSYS;
import static dev.cordon.sandbox.linux.Errno.EOPNOTSUPP;
import static dev.cordon.sandbox.linux.Errno.EPERM;
import static dev.cordon.sandbox.linux.Errno.EPROTONOSUPPORT;
import static dev.cordon.sandbox.linux.SeccompProgram.hasFlag;
import static dev.cordon.sandbox.linux.SeccompProgram.is;
import static dev.cordon.sandbox.linux.SeccompProgram.masked;
import static dev.cordon.sandbox.linux.SeccompProgram.nonZero;
import static dev.cordon.sandbox.linux.SyscallFilters.allow;
import static dev.cordon.sandbox.linux.SyscallFilters.ask;
import static dev.cordon.sandbox.linux.SyscallFilters.fail;

import dev.cordon.sandbox.linux.SeccompProgram.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the two filters need besides {@link SyscallFilters}, where no namespace and no mount confines the command. */
final class LandlockFilters {
    /** Later calls, such as {@code fchmodat2} and {@code setxattrat}, could reach a file unasked. Libraries do without them. */
    static final int FIRST_UNKNOWN_CALL = 451;

    /** What {@code O_TMPFILE} adds to {@code O_DIRECTORY}. */
    private static final int UNNAMED_FILE = 0x400000;

    private static final int IOCTL_TYPE = 0xFF00;
    private static final int IOCTL_WRITES = 0x40000000;
    private static final int FS_IOC_FIEMAP = 0xC020660B;
    private static final int FS_IOC_SET_ENCRYPTION_POLICY = 0x800C6613;
    private static final int FICLONE = 0x40049409;
    private static final int FICLONERANGE = 0x4020940D;

    /** The types of the requests by which file systems change a file that is open for reading only. */
    private static final List<Integer> FILE_SYSTEM_IOCTLS = List.of(0x6600, 0x7600, 0x5800, 0x9400, 0xF500, 0x7200);

    private LandlockFilters() {}

    static List<Row> supervised(boolean network, Substitutes substitutes) {
        List<Row> rows = new ArrayList<>(List.of(
                allow(Syscall.OPEN, hasFlag(1, O_PATH)),
                allow(Syscall.OPENAT, hasFlag(2, O_PATH)),
                ask(Syscall.OPEN),
                ask(Syscall.OPENAT),
                ask(Syscall.FCNTL, is(1, F_SETOWN), nonZero(2, 0))));
        FileChange.OTHER_CALLS.forEach(call -> rows.add(ask(call)));
        AttributeCalls.CALLS.forEach(call -> rows.add(ask(call)));
        InspectionCalls.CALLS.forEach(call -> rows.add(ask(call)));
        rows.addAll(substitutes.supervised());
        ProcessCalls.NAMING.forEach((call, argument) -> rows.add(ask(call, nonZero(argument, 0))));
        if (!network) {
            rows.addAll(List.of(ask(Syscall.SOCKET, is(0, AF_INET)), ask(Syscall.SOCKET, is(0, AF_INET6))));
        }
        rows.addAll(SyscallFilters.supervised(false, WriteCalls.Watch.NONE));
        return rows;
    }

    static List<Row> refused(boolean network, boolean kernelScopesSignals) {
        List<Row> rows = new ArrayList<>(List.of(
                // The supervisor could not read the paths of a process that hides its memory. Zero is success.
                fail(Syscall.PRCTL, 0, is(0, PR_SET_DUMPABLE)),
                // The mark of a member.
                fail(Syscall.SETRLIMIT, EPERM, is(0, RLIMIT_LOCKS)),
                fail(Syscall.PRLIMIT64, EPERM, is(1, RLIMIT_LOCKS), nonZero(2, 0)),
                fail(Syscall.PRLIMIT64, EPERM, is(1, RLIMIT_LOCKS), nonZero(2, 1)),
                allow(Syscall.SETPRIORITY, is(0, PRIO_PROCESS)),
                fail(Syscall.SETPRIORITY, EPERM),
                allow(Syscall.IOPRIO_SET, is(0, IOPRIO_WHO_PROCESS)),
                fail(Syscall.IOPRIO_SET, EPERM),
                // This mode neither reads nor writes, so Landlock checks nothing. Yet it can empty a file or control a
                // device.
                fail(Syscall.OPEN, EACCES, masked(1, O_ACCMODE, O_ACCMODE)),
                fail(Syscall.OPENAT, EACCES, masked(2, O_ACCMODE, O_ACCMODE)),
                // A lease would keep the supervisor waiting in an open.
                fail(Syscall.FCNTL, EINVAL, is(1, F_SETLEASE)),
                fail(Syscall.OPEN, EOPNOTSUPP, hasFlag(1, UNNAMED_FILE)),
                fail(Syscall.OPENAT, EOPNOTSUPP, hasFlag(2, UNNAMED_FILE)),
                allow(Syscall.IOCTL, is(1, FS_IOC_FIEMAP)),
                allow(Syscall.IOCTL, is(1, FICLONE)),
                allow(Syscall.IOCTL, is(1, FICLONERANGE)),
                fail(Syscall.IOCTL, EPERM, is(1, FS_IOC_SET_ENCRYPTION_POLICY)),
                fail(Syscall.SOCKET, EPROTONOSUPPORT, is(0, AF_NETLINK), is(2, NETLINK_SOCK_DIAG))));
        FILE_SYSTEM_IOCTLS.forEach(type ->
                rows.add(fail(Syscall.IOCTL, EOPNOTSUPP, masked(1, IOCTL_TYPE | IOCTL_WRITES, type | IOCTL_WRITES))));
        // The first six have a form that is supervised. The others name objects that all of the account's processes
        // share.
        Stream.of(
                        Syscall.OPENAT2,
                        Syscall.UTIME,
                        Syscall.UTIMES,
                        Syscall.FUTIMESAT,
                        Syscall.FANOTIFY_INIT,
                        Syscall.FANOTIFY_MARK,
                        Syscall.SHMGET,
                        Syscall.SHMAT,
                        Syscall.SHMCTL,
                        Syscall.SEMGET,
                        Syscall.SEMOP,
                        Syscall.SEMTIMEDOP,
                        Syscall.SEMCTL,
                        Syscall.MSGGET,
                        Syscall.MSGSND,
                        Syscall.MSGRCV,
                        Syscall.MSGCTL,
                        Syscall.MQ_OPEN,
                        Syscall.MQ_UNLINK)
                .forEach(call -> rows.add(fail(call, ENOSYS)));
        if (!kernelScopesSignals) {
            // These name their process in a way that could change while it is judged.
            rows.addAll(List.of(
                    fail(Syscall.PIDFD_SEND_SIGNAL, ENOSYS),
                    fail(Syscall.FCNTL, EPERM, is(1, F_SETOWN_EX)),
                    fail(Syscall.IOCTL, EPERM, is(1, FIOSETOWN)),
                    fail(Syscall.IOCTL, EPERM, is(1, SIOCSPGRP))));
        }
        if (!network) {
            // With this flag a send connects.
            Map.of(Syscall.SENDTO, 3, Syscall.SENDMSG, 2, Syscall.SENDMMSG, 3)
                    .forEach((call, flags) -> rows.add(fail(call, EOPNOTSUPP, hasFlag(flags, MSG_FASTOPEN))));
        }
        rows.addAll(SyscallFilters.refused());
        return rows;
    }
}
