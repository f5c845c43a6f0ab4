package dev.cordon.sandbox.linux;

import dev.cordon.policy.NativeText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of this process's mounts.
 *
 * @param device the same for all mounts of one file system
 * @param root the directory of the file system that shows at the mount point
 * @param options the file system's own
 */
record HostMount(String device, Path root, Path point, String type, List<String> options) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    static List<HostMount> all() {
        return parse(Fd.readText("/proc/self/mountinfo"));
    }

    static List<HostMount> parse(String table) {
        List<HostMount> mounts = new ArrayList<>();
        for (String line : table.split("\n", -1)) {
            List<String> fields = List.of(line.split(" ", -1));
            int type = fields.indexOf("-") + 1;
            if (type > 0) {
                mounts.add(new HostMount(
                        fields.get(2),
                        path(fields.get(3)),
                        path(fields.get(4)),
                        fields.get(type),
                        List.of(fields.getLast().split(",", -1))));
            }
        }
        return mounts;
    }

    private static Path path(String escaped) {
        return NativeText.toPath(ESCAPE.matcher(escaped)
                .replaceAll(
                        octal -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(octal.group(1), 8)))));
    }
}
