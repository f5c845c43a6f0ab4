package dev.cordon.sandbox.linux;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.cordon.policy.NativeText;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Native memory for the arguments of a call. It is read through byte buffers, which need no start-up work. */
final class Memory implements AutoCloseable {
    /** A piece of native memory. */
    record Block(long address, ByteBuffer bytes) {
        byte[] copy(int length) {
            byte[] copy = new byte[length];
            bytes.get(0, copy);
            return copy;
        }
    }

    private static final int SLAB_BYTES = 4096;
    private static final int ALIGNMENT = 16;
    private static final byte[] ZEROS = new byte[SLAB_BYTES];

    /** Blank pages for small arguments. An arena for each call would cost the supervisor more than most calls do. */
    private static final Queue<Block> SPARE_SLABS = new ArrayBlockingQueue<>(64);

    private @Nullable Block slab = requireNonNullElseGet(SPARE_SLABS.poll(), Memory::newSlab);
    private int used;
    private @Nullable Arena overflow;

    private static Block newSlab() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(SLAB_BYTES + ALIGNMENT).alignedSlice(ALIGNMENT);
        return new Block(MemorySegment.ofBuffer(bytes).address(), bytes);
    }

    /** A block of zeros. */
    @SuppressWarnings("MustBeClosedChecker") // The arena is closed with this memory.
    Block allocate(int size) {
        Block from = requireNonNull(slab, "this memory is closed");
        if (size > SLAB_BYTES - used) {
            overflow = requireNonNullElseGet(overflow, Arena::ofConfined);
            return block(overflow.allocate(size, ALIGNMENT));
        }
        Block block =
                new Block(from.address + used, from.bytes.slice(used, size).order(ByteOrder.nativeOrder()));
        used += (size + ALIGNMENT - 1) & -ALIGNMENT;
        return block;
    }

    Block bytes(byte[] content) {
        Block block = allocate(content.length);
        block.bytes.put(0, content);
        return block;
    }

    /** A struct or array of 64-bit fields. Two 32-bit fields go in one with {@link #pair}. */
    Block longs(long... fields) {
        Block block = allocate(fields.length * Long.BYTES);
        for (int i = 0; i < fields.length; i++) {
            block.bytes.putLong(i * Long.BYTES, fields[i]);
        }
        return block;
    }

    /** Two neighbouring 32-bit fields. Both supported processors are little-endian. */
    static long pair(int first, int second) {
        return Integer.toUnsignedLong(first) | (long) second << Integer.SIZE;
    }

    /** The address of a C string. */
    long string(String text) {
        byte[] content = NativeText.toBytes(NativeText.requireNoNul(text));
        Block block = allocate(content.length + 1);
        block.bytes.put(0, content);
        return block.address;
    }

    /** The address of a null-terminated array of C strings. */
    long strings(List<String> texts) {
        long[] addresses = new long[texts.size() + 1];
        for (int i = 0; i < texts.size(); i++) {
            addresses[i] = string(texts.get(i));
        }
        return longs(addresses).address;
    }

    /** Memory of this process that something else allocated. */
    @SuppressWarnings("restricted")
    static Block at(long address, int size) {
        return block(MemorySegment.ofAddress(address).reinterpret(size));
    }

    static String stringAt(long address) {
        int length = (int) Native.function("strlen", address);
        return NativeText.of(at(address, length).copy(length));
    }

    private static Block block(MemorySegment segment) {
        return new Block(segment.address(), segment.asByteBuffer().order(ByteOrder.nativeOrder()));
    }

    @Override
    public void close() {
        if (slab != null) {
            slab.bytes.put(0, ZEROS, 0, used);
            SPARE_SLABS.offer(slab);
            slab = null;
        }
        if (overflow != null) {
            overflow.close();
            overflow = null;
        }
    }
}
