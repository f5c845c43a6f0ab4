package dev.cordon.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Times Cordon beside its peers with hyperfine, and prints medians and ratios as Markdown. */
final class Bench {
    static final String BARE_BUBBLEWRAP = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc";
    private static final int AGENT_COMMANDS = 40;
    private static final int BUILD_ROUNDS = 21;
    static final String WITH_LANDLOCK = "env CORDON_LINUX_SANDBOX=landlock cordon run -- ";

    final Path root;
    final Path work;
    final Path home;

    private Bench(Path root) throws IOException {
        this.root = root;
        this.work = Files.createDirectories(root.resolve("work"));
        this.home = Files.createDirectories(root.resolve("home/.codex"))
                .resolve("..")
                .normalize();
    }

    /** The arguments are an empty directory, the native Codex program, and a pattern for the parts to run. */
    public static void main(String[] arguments) throws Exception {
        Bench bench = new Bench(Path.of(arguments[0]));
        bench.run("git", "init", "-q");
        for (String cache : List.of(".m2/repository", ".npm", ".cache/pip")) {
            Files.createDirectories(bench.home.resolve(cache));
        }
        Map<String, Part> parts = new LinkedHashMap<>();
        parts.put("start", () -> bench.startUp(arguments[1]));
        parts.put("api", () -> new ApiBench(bench).run(arguments[1]));
        parts.put("agent", () -> {
            bench.agentRun(AGENT_COMMANDS);
            bench.agentRun(0);
        });
        parts.put("action", () -> new ActionBench(bench.root, bench.work, bench.home).run());
        parts.put("sockets", bench::socketCalls);
        parts.put("proxy", () -> new ProxyBench(bench.root, arguments[1]).run());
        parts.put("egress", () -> new EgressBench(bench.root).run());
        parts.put("build", bench::realBuild);
        parts.put("writes", bench::fileWrites);
        parts.put("scale", () -> new ScaleBench(bench).run());
        parts.put(
                "leaks",
                () -> System.out.print("\n" + bench.java(Leaks.class, bench.work.toString(), "10000", "10000")));
        for (Map.Entry<String, Part> part : parts.entrySet()) {
            if (part.getKey().matches(arguments[2])) {
                part.getValue().run();
            }
        }
    }

    private interface Part {
        void run() throws Exception;
    }

    private void startUp(String nativeCodex) throws IOException, InterruptedException {
        Map<String, String> commands = new LinkedHashMap<>();
        commands.put("`cordon run`", "cordon run -- true");
        commands.put("`cordon run`, with Landlock", WITH_LANDLOCK + "true");
        commands.put("`cordon --version`: the JVM and its first native call", "cordon --version");
        commands.put("`srt`", "srt true");
        commands.put("`codex sandbox`, through npm's launcher", "codex sandbox -P :workspace -- true");
        commands.put("`codex sandbox`, native", nativeCodex + " sandbox -P :workspace -- true");
        commands.put("bare bubblewrap", BARE_BUBBLEWRAP + " true");
        compare("Starting `true`", 30, commands);
    }

    private void agentRun(int count) throws IOException, InterruptedException {
        List<Map<String, Object>> script = new ArrayList<>(Collections.nCopies(count, ScriptedModel.command("true")));
        script.add(ScriptedModel.message("done"));
        try (ScriptedModel model = new ScriptedModel(script)) {
            Path config = Files.writeString(home.resolve(".codex/config.toml"), model.codexConfig());
            Map<String, String> commands = new LinkedHashMap<>();
            commands.put("`cordon exec`", "cordon exec --prompt go --responses-api-endpoint " + model.url());
            commands.put("`codex exec`, under its own sandbox", "codex exec --ephemeral go");
            compare("An agent run of " + count + " commands", 5, commands);
            // Codex exits with 0 even if every command fails, which would make a broken run look fast.
            for (ScriptedModel.Request request : model.requests()) {
                if (!ScriptedModel.results(request.body()).stream()
                        .allMatch(result -> result.contains("with code 0"))) {
                    throw new IllegalStateException("a command failed in a timed agent run");
                }
            }
            Files.delete(config);
        }
    }

    /** The second thread makes the supervisor take its slower way. */
    private void socketCalls() throws IOException, InterruptedException {
        Files.writeString(work.resolve("connect.py"), """
            import socket, threading
            threading.Thread(target=threading.Event().wait, daemon=True).start()
            server = socket.create_server(("127.0.0.1", 0))
            for _ in range(10000):
                with socket.socket() as client:
                    client.connect(server.getsockname())
                    server.accept()[0].close()
            """);
        Map<String, String> commands = new LinkedHashMap<>();
        commands.put("`cordon run`", "cordon run -- python3 connect.py");
        commands.put("no sandbox", "python3 connect.py");
        compare("10,000 loopback connections from a program with threads", 5, commands);
    }

    /** The sides take turns, since a machine's speed drifts by more than they differ. */
    private void realBuild() throws IOException, InterruptedException {
        List<String> sides = new ArrayList<>(List.of("outside", "bubblewrap", "landlock"));
        Map<String, List<Double>> seconds = new HashMap<>();
        for (int round = 0; round <= BUILD_ROUNDS; round++) {
            Collections.rotate(sides, 1);
            for (String side : sides) {
                long start = System.nanoTime();
                run(
                        "env",
                        "HOME=" + System.getProperty("user.home"),
                        System.getenv("ACTION_SOURCE") + "/scripts/lib/own-build",
                        side,
                        "--quiet",
                        "-Dmaven.test.skip=true",
                        "package");
                seconds.computeIfAbsent(side, _ -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
            }
        }
        List<Double> outside = requireNonNull(seconds.get("outside"));
        System.out.println(
                "\n| Cordon's own Maven build | Median, ms | Share of the time outside | Middle half of the rounds |\n|---|--:|--:|--:|");
        new TreeMap<>(seconds).forEach((side, times) -> {
            double[] shares = sortedRounds(round -> times.get(round) / outside.get(round));
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.0f | %.3f | %.3f to %.3f |%n",
                    side,
                    sortedRounds(times::get)[BUILD_ROUNDS / 2] * 1000,
                    shares[BUILD_ROUNDS / 2],
                    shares[BUILD_ROUNDS / 4],
                    shares[BUILD_ROUNDS * 3 / 4]);
        });
    }

    /** The first round only warms up. */
    private static double[] sortedRounds(IntToDoubleFunction figure) {
        return IntStream.rangeClosed(1, BUILD_ROUNDS)
                .mapToDouble(figure)
                .sorted()
                .toArray();
    }

    private void fileWrites() throws IOException, InterruptedException {
        Files.writeString(work.resolve("files.sh"), "mkdir many; for i in {1..20000}; do : >many/$i; done; rm -r many");
        Map<String, String> commands = new LinkedHashMap<>();
        for (String option : List.of("", " --allow-git-commit", " --report-writes")) {
            commands.put("`cordon run" + option + "`", "cordon run" + option + " -- bash -e files.sh");
        }
        commands.put("`cordon run`, with Landlock", WITH_LANDLOCK + "bash -e files.sh");
        commands.put("no sandbox", "bash -e files.sh");
        compare("Creating and removing 20,000 files", 3, commands);
    }

    void compare(String title, int runs, Map<String, String> commands) throws IOException, InterruptedException {
        print(title, time(runs, commands));
    }

    /** The median of each command in seconds, by its label. */
    Map<String, Double> time(int runs, Map<String, String> commands) throws IOException, InterruptedException {
        Path results = root.resolve("results.json");
        List<String> hyperfine = new ArrayList<>(List.of("hyperfine", "--shell=none", "--style=none", "--warmup=2"));
        hyperfine.addAll(List.of("--runs=" + runs, "--export-json=" + results));
        hyperfine.addAll(commands.values());
        run(hyperfine.toArray(new String[0]));
        JsonNode timings = new JsonMapper().readTree(results).path("results");
        Map<String, Double> medians = new LinkedHashMap<>();
        commands.keySet()
                .forEach(label -> medians.put(
                        label, timings.path(medians.size()).path("median").asDouble()));
        return medians;
    }

    private static void print(String title, Map<String, Double> seconds) {
        double cordon = seconds.values().iterator().next();
        System.out.println("\n| " + title + " | Median, ms | First row's time as a share |\n|---|--:|--:|");
        seconds.forEach((label, median) ->
                System.out.printf(Locale.ROOT, "| %s | %.0f | %.2f |%n", label, median * 1000, cordon / median));
    }

    /** Runs one of these classes as a program that uses the library would run, in a JVM with its default options. */
    String java(Class<?> main, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                "java",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        return run(command.toArray(new String[0]));
    }

    String run(String... command) throws IOException, InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(work.toFile()).redirectErrorStream(true);
        builder.environment().keySet().retainAll(Set.of("PATH", "LANG", "ACTION_SOURCE"));
        builder.environment().putAll(Map.of("HOME", home.toString(), "OPENAI_API_KEY", "sk-bench-not-a-real-key"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IllegalStateException(command[0] + " failed: " + output);
        }
        return output;
    }
}
