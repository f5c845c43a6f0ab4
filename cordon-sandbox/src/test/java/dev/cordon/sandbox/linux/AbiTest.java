package dev.cordon.sandbox.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Has the C compiler check every number against the kernel's and the C library's headers. */
class AbiTest {
    /** These are in no header that can be included beside the others, or only in newer ones. */
    private static final Set<String> NOT_IN_HEADERS =
            Set.of("IOPRIO_WHO_PGRP", "IOPRIO_WHO_PROCESS", "SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV", "P_PIDFD");

    @Test
    void constantsMatch() throws Exception {
        Map<String, Number> expected = new TreeMap<>();
        for (Class<?> holder : List.of(Abi.class, Errno.class)) {
            for (Field field : holder.getDeclaredFields()) {
                expected.put(field.getName(), (Number) field.get(null));
            }
        }
        expected.keySet().removeAll(NOT_IN_HEADERS);
        expected.put("sizeof(struct stat)", Native.ARCHITECTURE.statBytes);
        expected.put("O_DIRECTORY", Native.ARCHITECTURE.oDirectory);
        expected.put("O_NOFOLLOW", Native.ARCHITECTURE.oNofollow);
        expected.put("AUDIT_ARCH_X86_64", Architecture.X86_64.audit);
        expected.put("AUDIT_ARCH_AARCH64", Architecture.ARM64.audit);
        assertCompiles(expected, """
                errno.h stdio.h fcntl.h poll.h sched.h signal.h spawn.h unistd.h netinet/in.h netinet/tcp.h sys/file.h sys/inotify.h sys/ioctl.h
                sys/mman.h sys/prctl.h sys/ptrace.h sys/resource.h sys/socket.h sys/stat.h sys/statvfs.h sys/wait.h linux/audit.h
                linux/capability.h linux/close_range.h linux/landlock.h linux/mount.h linux/netlink.h linux/nsfs.h linux/openat2.h linux/seccomp.h linux/sockios.h linux/un.h
                """);
    }

    @Test
    void theLayoutOfAContextMatches() throws Exception {
        assertCompiles(
                Map.of(
                        "offsetof(ucontext_t, uc_link)",
                        CallChain.UC_LINK,
                        "offsetof(ucontext_t, uc_stack.ss_sp)",
                        CallChain.UC_STACK_POINTER,
                        "offsetof(ucontext_t, uc_stack.ss_size)",
                        CallChain.UC_STACK_SIZE,
                        "offsetof(ucontext_t, uc_sigmask)",
                        Native.ARCHITECTURE.signalMaskOffset,
                        "sizeof(ucontext_t) <= " + Native.ARCHITECTURE.contextBytes,
                        1),
                "stddef.h ucontext.h");
    }

    /** Arm64 uses the generic table, which is among the headers on every processor. */
    @Test
    void systemCallNumbersMatch() throws Exception {
        assertCompiles(numbers(Architecture.ARM64), "asm-generic/unistd.h");
        assertCompiles(numbers(Native.ARCHITECTURE), "asm/unistd.h");
    }

    private static Map<String, Number> numbers(Architecture architecture) {
        return Stream.of(Syscall.values())
                .filter(call -> call.existsOn(architecture))
                .collect(Collectors.toMap(
                        call -> "__NR_" + call.name().toLowerCase(Locale.ROOT), call -> call.number(architecture)));
    }

    private static void assertCompiles(Map<String, Number> expected, String headers) throws Exception {
        StringBuilder source = new StringBuilder(
                "#define _GNU_SOURCE\n#define __ARCH_WANT_SYS_CLONE3\n#define __ARCH_WANT_RENAMEAT\n#define __ARCH_WANT_NEW_STAT\n#define __ARCH_WANT_SET_GET_RLIMIT\n");
        Stream.of(headers.strip().split("\\s+")).forEach(header -> source.append("#include <" + header + ">\n"));
        expected.forEach((name, value) ->
                source.append("_Static_assert((int) (%1$s) == %2$d, \"%1$s\");\n".formatted(name, value.intValue())));
        Process gcc = new ProcessBuilder("gcc", "-fsyntax-only", "-xc", "-")
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = gcc.getOutputStream()) {
            in.write(source.toString().getBytes(UTF_8));
        }
        String messages = new String(gcc.getInputStream().readAllBytes(), UTF_8);
        assertThat(gcc.waitFor()).as(messages).isZero();
    }
}
