package dev.cordon.sandbox;

import java.util.concurrent.ThreadLocalRandom;

/** For a file that is then made exclusively, so that a guessed name gains nothing. A secure generator would slow the start. */
public final class RandomName {
    private RandomName() {}

    public static String next() {
        return Long.toHexString(ThreadLocalRandom.current().nextLong());
    }
}
