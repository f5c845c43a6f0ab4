package dev.cordon.acceptance;

import static java.util.Objects.requireNonNull;

import dev.cordon.sandbox.Command;
import dev.cordon.sandbox.Sandbox;
import dev.cordon.sandbox.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Times the library and the MCP server from a running JVM, which starts the peers too. */
final class ApiBench {
    private static final int WARM_UP = 200;
    private static final int ROUNDS = 100;

    /** About as many as the default profile takes here. */
    private static final int MOUNTS = 30;

    private static final int TOGETHER = 64;
    private static final String GIGABYTE = "head -c 1000000000 /dev/zero";

    private final Bench bench;

    /** Runs a command to its end, and reads its output. */
    private interface Way {
        void run(List<String> command) throws IOException, InterruptedException;
    }

    private interface Work {
        void run() throws Exception;
    }

    ApiBench(Bench bench) {
        this.bench = bench;
    }

    void run(String nativeCodex) throws IOException, InterruptedException {
        System.out.print(bench.java(ApiBench.class, nativeCodex));
    }

    /** The argument is the native Codex program. */
    public static void main(String[] arguments) throws Exception {
        Sandbox sandbox = Sandbox.builder(Path.of("")).build();
        Process server = new ProcessBuilder("cordon", "mcp").start();
        McpClient client = new McpClient(server);
        try (Session session = sandbox.open()) {
            Map<String, Way> ways = new LinkedHashMap<>();
            ways.put("`codex sandbox`, native", peer(List.of(arguments[0], "sandbox", "-P", ":workspace", "--")));
            ways.put("bare bubblewrap", peer(List.of(Bench.BARE_BUBBLEWRAP.split(" "))));
            ways.put(
                    "bubblewrap with " + MOUNTS + " more mounts",
                    peer(List.of(
                            (Bench.BARE_BUBBLEWRAP + " --ro-bind /etc/passwd /etc/passwd".repeat(MOUNTS)).split(" "))));
            ways.put("The library, in a fresh sandbox", command -> finish(sandbox.start(new Command(command))));
            ways.put("The library, in a session", command -> finish(session.start(new Command(command))));
            ways.put(
                    "`cordon mcp`",
                    command -> succeeded(client.run(command.toArray(new String[0]))
                            .path("exitCode")
                            .asInt(-1)));
            print(ways, client);
        } finally {
            server.getOutputStream().close();
            server.waitFor();
        }
    }

    private static void print(Map<String, Way> ways, McpClient client) throws Exception {
        Map<String, Double> single = medians(ways);
        List<Double> peers = List.copyOf(single.values());
        System.out.println(
                "\n| From a running JVM | `true`, ms | Share of `codex sandbox` | Share of bubblewrap | 64 of `true` at once, ms | 1 GB of output, ms |");
        System.out.println("|---|--:|--:|--:|--:|--:|");
        for (Map.Entry<String, Way> entry : ways.entrySet()) {
            Way way = entry.getValue();
            double median = requireNonNull(single.get(entry.getKey()));
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.1f | %.2f | %.2f | %.0f | %.0f |%n",
                    entry.getKey(),
                    median,
                    median / peers.get(0),
                    median / peers.get(1),
                    millis(() -> {
                        if (entry.getKey().contains("mcp")) {
                            together(client);
                        } else {
                            together(way);
                        }
                    }),
                    millis(() -> way.run(List.of(GIGABYTE.split(" ")))));
        }
    }

    /** The ways take turns. */
    private static Map<String, Double> medians(Map<String, Way> ways) throws Exception {
        Map<String, List<Double>> times = new LinkedHashMap<>();
        for (int round = 0; round < WARM_UP + ROUNDS; round++) {
            for (Map.Entry<String, Way> way : ways.entrySet()) {
                times.computeIfAbsent(way.getKey(), _ -> new ArrayList<>())
                        .add(millis(() -> way.getValue().run(List.of("true"))));
            }
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        times.forEach((label, all) ->
                medians.put(label, all.stream().skip(WARM_UP).sorted().toList().get(ROUNDS / 2)));
        return medians;
    }

    private static void together(Way way) throws InterruptedException, ExecutionException {
        Callable<Boolean> one = () -> {
            way.run(List.of("true"));
            return true;
        };
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (var result : threads.invokeAll(Collections.nCopies(TOGETHER, one))) {
                result.get();
            }
        }
    }

    private static void together(McpClient client) throws IOException {
        for (int i = 0; i < TOGETHER; i++) {
            client.begin(Map.of("command", List.of("true")));
        }
        for (int i = 0; i < TOGETHER; i++) {
            succeeded(client.receive().at("/result/structuredContent/exitCode").asInt(-1));
        }
    }

    private static double millis(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }

    private static Way peer(List<String> prefix) {
        return command -> finish(new ProcessBuilder(
                        Stream.concat(prefix.stream(), command.stream()).toList())
                .start());
    }

    private static void finish(Process process) throws IOException, InterruptedException {
        process.getOutputStream().close();
        process.getInputStream().transferTo(OutputStream.nullOutputStream());
        succeeded(process.waitFor());
    }

    private static void succeeded(int code) {
        if (code != 0) {
            throw new IllegalStateException("a timed command ended with " + code);
        }
    }
}
