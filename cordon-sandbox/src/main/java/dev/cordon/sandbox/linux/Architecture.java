package dev.cordon.sandbox.linux;

import dev.cordon.policy.CordonException;

/** What differs between the processors that Cordon supports, apart from the numbers in {@link Syscall}. */
enum Architecture {
    X86_64(0xC000003E, 0x10000, 0x20000, 1024, 296, 144),
    ARM64(0xC00000B7, 0x4000, 0x8000, 4608, 40, 128);

    /** The {@code AUDIT_ARCH_} value by which seccomp tells the ABI of a call. */
    final int audit;

    final int oDirectory;
    final int oNofollow;

    /** At least the size of a {@code ucontext_t}. */
    final int contextBytes;

    /** Of {@code uc_sigmask} in it. */
    final int signalMaskOffset;

    /** The size of a {@code struct stat}. */
    final int statBytes;

    Architecture(int audit, int oDirectory, int oNofollow, int contextBytes, int signalMaskOffset, int statBytes) {
        this.statBytes = statBytes;
        this.signalMaskOffset = signalMaskOffset;
        this.contextBytes = contextBytes;
        this.audit = audit;
        this.oDirectory = oDirectory;
        this.oNofollow = oNofollow;
    }

    static Architecture current() {
        String name = System.getProperty("os.arch", "");
        return switch (name) {
            case "amd64" -> X86_64;
            case "aarch64" -> ARM64;
            default -> throw new CordonException("Cordon runs on x86-64 and arm64, and this is " + name + ".");
        };
    }
}
