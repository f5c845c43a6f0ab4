package dev.cordon.sandbox.linux;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Supervises a thread of its own, which makes one call three times and changes the path's text before the last. Then the thread ends. */
final class Repeats {
    public static void main(String[] arguments) {
        CompletableFuture<Fd> installed = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> callThrice(installed));
        Fd listener = installed.join();
        Call first = Call.receive(listener);
        first.readPath(first.argument(1));
        first.answer(0);
        for (int i = 0; i < 2; i++) {
            Call later = Call.receive(listener);
            System.out.println(later.repeats(first));
            later.answer(0);
        }
        listener.await(Abi.POLLIN, -1);
        List<Fd> stop = Fd.pipe();
        CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(stop.getLast()::close);
        System.out.println(Listeners.await(listener, stop.getFirst(), -1));
    }

    private static void callThrice(CompletableFuture<Fd> installed) {
        installed.complete(Listeners.install(
                SeccompProgram.compile(Native.ARCHITECTURE, List.of(SyscallFilters.ask(Syscall.MKDIRAT)))));
        try (Memory memory = new Memory()) {
            Memory.Block path = memory.allocate(2);
            for (char name : List.of('a', 'a', 'b')) {
                path.bytes().put(0, (byte) name);
                Native.syscall(Syscall.MKDIRAT, -1, path.address(), 0, 0, 0, 0);
            }
        }
    }
}
