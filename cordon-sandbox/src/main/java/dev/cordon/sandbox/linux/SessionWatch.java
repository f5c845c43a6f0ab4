package dev.cordon.sandbox.linux;

import dev.cordon.policy.CordonException;
import dev.cordon.sandbox.Threads;
import dev.cordon.sandbox.survey.Gaps;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Notices when a session would protect less than a fresh sandbox, since the host's files have changed. */
final class SessionWatch implements AutoCloseable {
    private final Gaps gaps;
    private final Consumer<String> end;
    private Optional<MountWatch> mounts = Optional.empty();

    /** @param end gets the reason, which completes "the session has ended, since" */
    SessionWatch(Gaps gaps, Consumer<String> end) {
        this.gaps = gaps;
        this.end = end;
    }

    /** One watch is for the processes that run already, until {@code line} hangs up. One makes sure that no command starts in the meantime. */
    synchronized void start(LinuxProcess process, Fd line) {
        mounts = process.watchMounts();
        process.watchMounts().ifPresent(watch -> {
            Fd stop = line.duplicate(0).orThrow("watch the session");
            Threads.detach("cordon-mount-watch", () -> {
                try (stop;
                        watch) {
                    watch.awaitLoss(stop).ifPresent(this::endForLoss);
                } catch (RuntimeException | Error e) {
                    end.accept("its mounts can no longer be watched (" + CordonException.describe(e) + ")");
                }
            });
        });
    }

    /** Before each command. */
    void check() {
        gaps.first().ifPresent(path -> end.accept(path + " is new or has changed, and must be protected"));
        synchronized (this) {
            mounts.flatMap(MountWatch::lost).ifPresent(this::endForLoss);
        }
    }

    private void endForLoss(Path path) {
        end.accept("the host replaced or removed " + path + ", which it protected");
    }

    @Override
    public synchronized void close() {
        mounts.ifPresent(MountWatch::close);
        mounts = Optional.empty();
    }
}
