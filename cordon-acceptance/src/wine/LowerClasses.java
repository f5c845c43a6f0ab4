import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Marks the classes in some directories, and in the archives there, as made for Java 24: the newest for Windows that the tests can get.
 * Code that uses a later API then fails under Wine.
 */
final class LowerClasses {
    void main(String[] directories) throws IOException {
        for (String directory : directories) {
            lowerAll(Path.of(directory));
        }
    }

    private static void lowerAll(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.toList()) {
                if (file.toString().endsWith(".class")) {
                    lower(file);
                } else if (file.toString().matches(".*\\.(jar|zip)")) {
                    try (FileSystem archive = FileSystems.newFileSystem(file)) {
                        lowerAll(archive.getPath("/"));
                    }
                }
            }
        }
    }

    private static void lower(Path file) throws IOException {
        int majorVersionAt = 6;
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        if (bytes.getShort(majorVersionAt) > ClassFile.JAVA_24_VERSION) {
            Files.write(
                    file,
                    bytes.putShort(majorVersionAt, (short) ClassFile.JAVA_24_VERSION)
                            .array());
        }
    }
}
