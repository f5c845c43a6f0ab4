package dev.cordon.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Carries the operating system's byte strings (arguments, variables, file names) in Java strings with no loss, in any
 * locale. UTF-8 is decoded; any other byte becomes a lone surrogate, U+DC80 to U+DCFF.
 */
public final class NativeText {
    private static final int ESCAPE = 0xDC00;
    private static final boolean PATHS_ARE_UTF_8 = "UTF-8".equals(System.getProperty("sun.jnu.encoding"));

    private NativeText() {}

    public static String of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    public static String of(byte[] bytes, int offset, int length) {
        String text = new String(bytes, offset, length, UTF_8);
        if (isWhole(text)) {
            return text;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
        CharBuffer out = CharBuffer.allocate(length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (ESCAPE | (in.get() & 0xFF)));
        }
        return out.flip().toString();
    }

    public static String of(Path path) {
        String text = path.toString();
        if (SystemPaths.WINDOWS || (isWhole(text) && isPlainPath(text))) {
            return text;
        }
        // A file URI is the only public view of a path's bytes.
        String encoded = Path.of("/").resolve(path).toUri().getRawPath().replaceAll("/$", "");
        String absolute =
                of(URLDecoder.decode(encoded.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1));
        return path.isAbsolute() ? absolute : absolute.substring(1);
    }

    /** The strings in a run of bytes in which a NUL ends each one. */
    public static List<String> split(byte[] bytes) {
        List<String> parts = new ArrayList<>();
        for (int start = 0, end = 0; end < bytes.length; end++) {
            if (bytes[end] == 0) {
                parts.add(of(bytes, start, end - start));
                start = end + 1;
            }
        }
        return parts;
    }

    /** The reverse of {@link #split}. */
    public static byte[] join(List<String> parts) {
        StringBuilder joined = new StringBuilder();
        for (String part : parts) {
            joined.append(requireNoNul(part)).append('\0');
        }
        return toBytes(joined.toString());
    }

    /** For text that is to be one C string. */
    public static String requireNoNul(String text) {
        if (text.indexOf(0) >= 0) {
            throw new CordonException("an argument, variable or path holds a NUL character. Remove it.");
        }
        return text;
    }

    public static byte[] toBytes(String text) {
        byte[] plain = text.getBytes(UTF_8);
        if (isAscii(text, plain)) {
            return plain;
        }

        ByteArrayOutputStream out = new ByteArrayOutputStream(text.length());
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            if (isEscape(text, i)) {
                out.writeBytes(text.substring(start, i).getBytes(UTF_8));
                out.write(text.charAt(i));
                start = i + 1;
            }
        }
        out.writeBytes(text.substring(start).getBytes(UTF_8));
        return out.toByteArray();
    }

    public static Path toPath(String text) {
        if (text.indexOf(0) >= 0) {
            throw new CordonException("a path holds a NUL character. Remove it.");
        }
        if (SystemPaths.WINDOWS || isPlainPath(text)) {
            try {
                return Path.of(text);
            } catch (InvalidPathException e) {
                throw new CordonException("\"" + text + "\" cannot be a path on this system (" + e.getReason() + "). "
                        + (text.contains("\"")
                                ? "A backslash before a closing quote keeps the quote: leave it out."
                                : "Check it."));
            }
        }
        StringBuilder uri = new StringBuilder("file://");
        for (String name : text.split("/", -1)) {
            if (!name.isEmpty()) {
                uri.append('/').append(HexFormat.of().withPrefix("%").formatHex(toBytes(name)));
            }
        }
        Path absolute = Path.of(URI.create(uri.toString()));
        return text.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
    }

    private static boolean isWhole(String decoded) {
        return decoded.indexOf('\uFFFD') < 0;
    }

    /** Any other character takes more bytes, or turns into a question mark. The JDK's loops are fast even in a cold JVM. */
    private static boolean isAscii(String text, byte[] encoded) {
        return encoded.length == text.length() && new String(encoded, ISO_8859_1).equals(text);
    }

    private static boolean isPlainPath(String text) {
        if (isAscii(text, text.getBytes(UTF_8))) {
            return true;
        }

        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0x7F && (!PATHS_ARE_UTF_8 || isEscape(text, i))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isEscape(String text, int index) {
        return (text.charAt(index) & 0xFF80) == (ESCAPE | 0x80)
                && (index == 0 || !Character.isHighSurrogate(text.charAt(index - 1)));
    }
}
