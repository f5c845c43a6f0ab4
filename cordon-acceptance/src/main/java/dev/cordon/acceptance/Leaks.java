package dev.cordon.acceptance;

import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Outcome;
import dev.cordon.sandbox.Sandbox;
import dev.cordon.sandbox.SandboxedProcess;
import dev.cordon.sandbox.Session;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs commands through the API, as a careless caller would, and prints what this JVM holds before and after. */
final class Leaks {
    private static final int WARM_UP = 20;
    private static final int SETTLING_TRIES = 600;

    /** What can be counted exactly. */
    private record Held(long descriptors, long threads, long processes, long files) {
        static Held now(Path workspace) throws IOException {
            Path state = Path.of("/dev/shm/cordon-" + Files.getAttribute(workspace, "unix:uid"));
            return new Held(
                    count(Path.of("/proc/self/fd")),
                    Thread.getAllStackTraces().keySet().stream()
                            .filter(thread -> thread.getName().startsWith("cordon"))
                            .count(),
                    ProcessHandle.current().descendants().count(),
                    count(workspace) + count(state) + count(Path.of("/tmp")));
        }

        boolean exceeds(Held other) {
            return descriptors > other.descriptors
                    || threads > other.threads
                    || processes > other.processes
                    || files > other.files;
        }

        private static long count(Path directory) throws IOException {
            try (Stream<Path> names = Files.exists(directory) ? Files.list(directory) : Stream.empty()) {
                return names.count();
            }
        }
    }

    private Leaks() {}

    /** The arguments are the workspace, and how many commands to run in one session and in sandboxes of their own. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path workspace = Path.of(arguments[0]);
        Sandbox sandbox =
                Sandbox.builder(workspace).timeout(Duration.ofHours(1)).build();
        System.out.println(
                "| Commands through the library | Descriptors | Threads | Processes | Files | Heap, KB | Resident, MB |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        try (Session session = sandbox.open()) {
            measure("in one session", session::start, Integer.parseInt(arguments[1]), workspace);
        }
        measure("in sandboxes of their own", sandbox::start, Integer.parseInt(arguments[2]), workspace);
    }

    private static void measure(String where, Function<Command, SandboxedProcess> start, int count, Path workspace)
            throws IOException, InterruptedException {
        run(start, WARM_UP);
        Held before = Held.now(workspace);
        long heap = heapKilobytes();
        long resident = residentMegabytes();
        run(start, count);
        Held after = Held.now(workspace);
        // The last command's threads may still be on their way out. No collection runs here, which would close lost
        // descriptors.
        for (int tries = 0; tries < SETTLING_TRIES && after.exceeds(before); tries++) {
            Thread.sleep(50);
            after = Held.now(workspace);
        }
        System.out.printf(
                Locale.ROOT,
                "| Growth after %,d %s | %d | %d | %d | %d | %d | %d |%n",
                count,
                where,
                Math.max(0, after.descriptors - before.descriptors),
                Math.max(0, after.threads - before.threads),
                Math.max(0, after.processes - before.processes),
                Math.max(0, after.files - before.files),
                heapKilobytes() - heap,
                residentMegabytes() - resident);
    }

    /** It neither reads nor closes anything. */
    private static void run(Function<Command, SandboxedProcess> start, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            boolean exists = i % 10 != 0;
            int code = start.apply(new Command(exists ? "echo" : "no-such-program", "unread"))
                    .waitFor();
            if (code != (exists ? 0 : Outcome.NOT_FOUND)) {
                throw new IllegalStateException("a command ended with " + code);
            }
        }
    }

    private static long heapKilobytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10;
    }

    private static long residentMegabytes() throws IOException {
        return Long.parseLong(
                        Files.readString(Path.of("/proc/self/status")).replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1"))
                >> 10;
    }
}
