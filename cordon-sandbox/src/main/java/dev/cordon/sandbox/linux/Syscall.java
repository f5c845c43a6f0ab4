package dev.cordon.sandbox.linux;

/** The system calls that Cordon makes or filters, with their numbers on x86-64 and on arm64. */
enum Syscall {
    ADD_KEY(248, 217),
    BIND(49, 200),
    BPF(321, 280),
    CAPGET(125, 90),
    CAPSET(126, 91),
    CHMOD(90),
    CHOWN(92),
    CLONE(56, 220),
    CLONE3(435, 435),
    CLOSE(3, 57),
    CLOSE_RANGE(436, 436),
    CONNECT(42, 203),
    CREAT(85),
    DUP3(292, 24),
    EVENTFD2(290, 19),
    EXECVE(59, 221),
    EXIT_GROUP(231, 94),
    FANOTIFY_INIT(300, 262),
    FANOTIFY_MARK(301, 263),
    FCHDIR(81, 50),
    FCHMOD(91, 52),
    FCHMODAT(268, 53),
    FCHOWN(93, 55),
    FCHOWNAT(260, 54),
    FCNTL(72, 25),
    FLOCK(73, 32),
    FREMOVEXATTR(199, 16),
    FSETXATTR(190, 7),
    FSOPEN(430, 430),
    FSTAT(5, 80),
    NEWFSTATAT(262, 79),
    FSTATFS(138, 44),
    FUTIMESAT(261),
    GETDENTS64(217, 61),
    GETEUID(107, 175),
    GETPGID(121, 155),
    GETPID(39, 172),
    GETSID(124, 156),
    GETSOCKNAME(51, 204),
    GETSOCKOPT(55, 209),
    GETXATTR(191, 8),
    INOTIFY_ADD_WATCH(254, 27),
    IOCTL(16, 29),
    IOPRIO_SET(251, 30),
    IO_URING_ENTER(426, 426),
    IO_URING_REGISTER(427, 427),
    IO_URING_SETUP(425, 425),
    KEYCTL(250, 219),
    KILL(62, 129),
    LANDLOCK_ADD_RULE(445, 445),
    LANDLOCK_CREATE_RULESET(444, 444),
    LANDLOCK_RESTRICT_SELF(446, 446),
    LCHOWN(94),
    LGETXATTR(192, 9),
    LINK(86),
    LINKAT(265, 37),
    LISTXATTR(194, 11),
    LLISTXATTR(195, 12),
    LREMOVEXATTR(198, 15),
    LSEEK(8, 62),
    LSETXATTR(189, 6),
    MEMFD_CREATE(319, 279),
    MKDIR(83),
    MKDIRAT(258, 34),
    MKNOD(133),
    MKNODAT(259, 33),
    MOUNT(165, 40),
    MOUNT_SETATTR(442, 442),
    MOVE_MOUNT(429, 429),
    MQ_OPEN(240, 180),
    MQ_UNLINK(241, 181),
    MSGCTL(71, 187),
    MSGGET(68, 186),
    MSGRCV(70, 188),
    MSGSND(69, 189),
    OPEN(2),
    OPENAT(257, 56),
    OPENAT2(437, 437),
    OPEN_BY_HANDLE_AT(304, 265),
    OPEN_TREE(428, 428),
    PERF_EVENT_OPEN(298, 241),
    PIDFD_GETFD(438, 438),
    PIDFD_OPEN(434, 434),
    PIDFD_SEND_SIGNAL(424, 424),
    PIPE2(293, 59),
    PIVOT_ROOT(155, 41),
    PPOLL(271, 73),
    PRCTL(157, 167),
    PREAD64(17, 67),
    PRLIMIT64(302, 261),
    PROCESS_VM_READV(310, 270),
    PROCESS_VM_WRITEV(311, 271),
    PTRACE(101, 117),
    PWRITE64(18, 68),
    READ(0, 63),
    RECVMSG(47, 212),
    READLINK(89),
    READLINKAT(267, 78),
    REMOVEXATTR(197, 14),
    RENAME(82),
    RENAMEAT(264, 38),
    RENAMEAT2(316, 276),
    REQUEST_KEY(249, 218),
    RMDIR(84),
    RT_SIGPROCMASK(14, 135),
    RT_SIGQUEUEINFO(129, 138),
    RT_SIGTIMEDWAIT(128, 137),
    RT_TGSIGQUEUEINFO(297, 240),
    SCHED_SETAFFINITY(203, 122),
    SCHED_SETATTR(314, 274),
    SCHED_SETPARAM(142, 118),
    SCHED_SETSCHEDULER(144, 119),
    SECCOMP(317, 277),
    SEMCTL(66, 191),
    SEMGET(64, 190),
    SEMOP(65, 193),
    SEMTIMEDOP(220, 192),
    SENDMMSG(307, 269),
    SENDMSG(46, 211),
    SENDTO(44, 206),
    SETNS(308, 268),
    SETPRIORITY(141, 140),
    SETRLIMIT(160, 164),
    SETSOCKOPT(54, 208),
    SETXATTR(188, 5),
    SHMAT(30, 196),
    SHMCTL(31, 195),
    SHMGET(29, 194),
    SHUTDOWN(48, 210),
    SOCKET(41, 198),
    SOCKETPAIR(53, 199),
    STATX(332, 291),
    SYMLINK(88),
    SYMLINKAT(266, 36),
    SYSLOG(103, 116),
    TEE(276, 77),
    TGKILL(234, 131),
    TKILL(200, 130),
    TRUNCATE(76, 45),
    UMASK(95, 166),
    UMOUNT2(166, 39),
    UNLINK(87),
    UNLINKAT(263, 35),
    UNSHARE(272, 97),
    USERFAULTFD(323, 282),
    UTIME(132),
    UTIMENSAT(280, 88),
    UTIMES(235),
    WAIT4(61, 260),
    WAITID(247, 95),
    WRITE(1, 64);

    private static final Syscall[] ALL = values();

    private final int x86;
    private final int arm;

    /** An older call, which arm64 never had. */
    Syscall(int x86) {
        this(x86, -1);
    }

    Syscall(int x86, int arm) {
        this.x86 = x86;
        this.arm = arm;
    }

    int number(Architecture architecture) {
        return architecture == Architecture.X86_64 ? x86 : arm;
    }

    boolean existsOn(Architecture architecture) {
        return number(architecture) >= 0;
    }

    static Syscall withNumber(Architecture architecture, int number) {
        for (Syscall call : ALL) {
            if (call.number(architecture) == number) {
                return call;
            }
        }
        throw new IllegalArgumentException("no filter asks about system call " + number);
    }
}
