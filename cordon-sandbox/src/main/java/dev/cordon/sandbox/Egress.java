package dev.cordon.sandbox;

import static java.util.Objects.requireNonNull;

import dev.cordon.policy.CordonException;
import dev.cordon.policy.Denial;
import dev.cordon.policy.Destination;
import dev.cordon.policy.Policy;
import dev.cordon.policy.SystemPaths;
import dev.cordon.proxy.EgressProxy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Gives one sandbox the egress proxy, and tells the usual tools where it is. */
public final class Egress implements AutoCloseable {

    private final CompletableFuture<EgressProxy> proxy;

    /** Netty starts while the sandbox does. */
    public Egress(Policy policy, Consumer<Denial> denials, Consumer<Destination> reached) {
        EgressProxy.requireUsable(policy.user().environment());
        proxy = Threads.supply(
                "cordon-egress-start",
                () -> new EgressProxy(policy.openings(), policy.user().environment(), denials, reached));
    }

    public void serve(SocketChannel connection) {
        var _ = proxy.thenAccept(started -> started.serve(connection));
    }

    /** The JVM and Node ignore the usual variables, and each has one of its own. */
    public static Policy announcedIn(Policy policy, int port, Path scriptForNode) {
        if (!policy.openings().needsProxy()) {
            return policy;
        }
        Map<String, String> variables = new HashMap<>();
        Map.of(
                        "http_proxy",
                        "http://127.0.0.1:" + port,
                        "https_proxy",
                        "http://127.0.0.1:" + port,
                        "all_proxy",
                        "socks5h://127.0.0.1:" + port,
                        "no_proxy",
                        "localhost,127.0.0.1,::1")
                .forEach((name, value) -> {
                    variables.put(name, value);
                    variables.put(name.toUpperCase(Locale.ROOT), value);
                });
        variables.put("NODE_USE_ENV_PROXY", "1");
        Map.of(
                        "NODE_OPTIONS",
                        "--require " + scriptForNode,
                        "JAVA_TOOL_OPTIONS",
                        "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + port
                                + " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" + port
                                // For Maven 3.10, and for the 3.9 that a project's wrapper may fetch.
                                + " -Daether.transport.apache.useSystemProperties=true"
                                + " -Daether.connector.http.useSystemProperties=true"
                                // Seatbelt does not take an IPv4 address in IPv6 form for localhost.
                                + (SystemPaths.MACOS ? " -Djava.net.preferIPv4Stack=true" : ""))
                .forEach((name, value) ->
                        variables.put(name, (policy.environment().getOrDefault(name, "") + " " + value).strip()));
        return policy.withVariables(variables);
    }

    public static byte[] scriptForNode() {
        try (InputStream script = requireNonNull(Egress.class.getResourceAsStream("fetch-proxy.cjs"))) {
            return script.readAllBytes();
        } catch (IOException e) {
            throw new CordonException("read Cordon's own jar", e);
        }
    }

    @Override
    public void close() {
        var _ = proxy.thenAccept(EgressProxy::close);
    }
}
