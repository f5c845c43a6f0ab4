package dev.cordon.sandbox;

import dev.cordon.policy.Denial;
import dev.cordon.policy.Destination;
import dev.cordon.policy.Policy;
import dev.cordon.policy.SystemPaths;
import dev.cordon.proxy.EgressProxy;
import java.nio.channels.SocketChannel;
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
    public static Policy announcedIn(Policy policy, int port) {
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
                        "localhost,127.0.0.1,0.0.0.0,::1,::")
                .forEach((name, value) -> {
                    variables.put(name, value);
                    variables.put(name.toUpperCase(Locale.ROOT), value);
                });
        variables.put("NODE_USE_ENV_PROXY", "1");
        variables.put(
                "JAVA_TOOL_OPTIONS",
                (policy.environment().getOrDefault("JAVA_TOOL_OPTIONS", "") + " " + javaOptions(port)).strip());
        return policy.withVariables(variables);
    }

    private static String javaOptions(int port) {
        return "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + port + " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort="
                + port
                // Maven 3.10 takes those only when told to, and then warns of it at each download.
                + " -Daether.transport.apache.useSystemProperties=true"
                + " -Dorg.slf4j.simpleLogger.log.org.eclipse.aether.transport.apache.ApacheTransporter=error"
                // For the Maven 3.9 that a project's wrapper may fetch.
                + " -Daether.connector.http.useSystemProperties=true"
                // Seatbelt does not take an IPv4 address in IPv6 form for localhost.
                + (SystemPaths.MACOS ? " -Djava.net.preferIPv4Stack=true" : "");
    }

    @Override
    public void close() {
        var _ = proxy.thenAccept(EgressProxy::close);
    }
}
