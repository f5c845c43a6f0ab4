package dev.cordon.policy;

import java.util.Locale;

/** What a command may do with a path. Of two equal rules for one path, the later constant wins. */
public enum Access {
    /** The sandbox has a directory of its own here, and the host's is out of sight. */
    PRIVATE,
    READ,
    WRITE,
    DENY;

    /** Whether the command can read what the host has there. */
    public boolean showsHost() {
        return this == READ || this == WRITE;
    }

    /** This access, lowered so that it gives no more of the host than {@code ceiling}. */
    public Access atMost(Access ceiling) {
        return this == WRITE || (this == READ && ceiling == DENY) ? ceiling : this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
