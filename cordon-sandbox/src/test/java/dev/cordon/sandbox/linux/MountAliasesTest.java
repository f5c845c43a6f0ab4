package dev.cordon.sandbox.linux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cordon.sandbox.survey.Aliases;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class MountAliasesTest {
    private static final List<HostMount> SUBVOLUMES = HostMount.parse("""
            20 1 0:30 /@ / rw - btrfs /dev/sda rw
            21 20 0:30 /@home /home rw shared:2 - btrfs /dev/sda rw
            22 20 0:30 / /mnt/the\\040pool rw - btrfs /dev/sda rw
            23 20 0:31 / /tmp rw - tmpfs tmpfs rw
            """);

    @Test
    void aMountOfAWholeDiskShowsEachOfItsSubvolumesAgain() {
        Path key = Path.of("/home/me/.ssh");
        Path again = Path.of("/mnt/the pool/@home/me/.ssh");
        Path covered = Path.of("/mnt/the pool/@/home/me/.ssh");
        assertThat(MountAliases.in(SUBVOLUMES, (_, _) -> true).of(key)).containsOnly(again, covered);
        Aliases compared = MountAliases.in(SUBVOLUMES, (_, other) -> !other.startsWith("/mnt/the pool/@"));
        assertThat(compared.of(key)).containsOnly(again);
        assertThat(compared.of(again)).containsOnly(key);
        assertThat(compared.of(Path.of("/mnt/the pool/other"))).isEmpty();
    }

    @Provide
    Arbitrary<List<Path>> boundDirectories() {
        return Arbitraries.of(MadeUpHost.ALL_FILES).map(Path::getParent).list().ofMaxSize(5);
    }

    @Property(seed = "1", tries = 300)
    void aFileHasAnAliasInEachMountOfADirectoryAboveItAndEachLeadsBack(@ForAll("boundDirectories") List<Path> bound) {
        Path root = Path.of("/");
        List<HostMount> mounts = new ArrayList<>(List.of(new HostMount("8:1", root, root, "ext4", List.of())));
        bound.forEach(directory ->
                mounts.add(new HostMount("8:1", directory, Path.of("/m" + mounts.size()), "ext4", List.of())));
        Aliases aliases = MountAliases.in(mounts, (_, _) -> true);
        for (Path file : MadeUpHost.ALL_FILES) {
            assertThat(aliases.of(file))
                    .hasSize((int) bound.stream().filter(file::startsWith).count())
                    .allSatisfy(alias -> assertThat(aliases.of(alias)).contains(file));
        }
    }
}
