package dev.cordon.sandbox.linux;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.Limits;
import dev.cordon.policy.Openings;
import dev.cordon.policy.PathRules;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rank;
import dev.cordon.policy.Rule;
import dev.cordon.policy.User;
import dev.cordon.policy.Writes;
import dev.cordon.sandbox.survey.FileKind;
import dev.cordon.sandbox.survey.FileView;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Directories {@code a} and {@code b} three deep, each with a file {@code f}, and rules about them. */
final class MadeUpHost {
    static final List<Path> ALL_FILES = filesBelow(Path.of("/"));

    static final FileView HOST = new FileView() {
        @Override
        public FileKind kind(Path path) {
            if (path.toString().matches("/|(/[ab]){1,3}")) {
                return FileKind.DIRECTORY;
            }
            return ALL_FILES.contains(path) ? FileKind.FILE : FileKind.MISSING;
        }

        @Override
        public boolean isBlind(Path path) {
            return false;
        }

        @Override
        public Path readLink(Path link) {
            throw new AssertionError("this host has no links");
        }

        @Override
        public Optional<List<Child>> list(Path directory) {
            return Optional.of(Stream.of("a", "b", "f")
                    .map(name -> new Child(name, kind(directory.resolve(name))))
                    .filter(child -> child.kind().exists())
                    .toList());
        }
    };

    private MadeUpHost() {}

    private static List<Path> filesBelow(Path directory) {
        List<Path> files = new ArrayList<>(List.of(directory.resolve("f")));
        if (directory.getNameCount() < 3) {
            files.addAll(filesBelow(directory.resolve("a")));
            files.addAll(filesBelow(directory.resolve("b")));
        }
        return files;
    }

    static Arbitrary<PathRules> rules() {
        Arbitrary<Path> paths = Arbitraries.of(ALL_FILES)
                .flatMap(file -> Arbitraries.of(file, file.getParent(), Path.of("/a"), Path.of("/")));
        Arbitrary<List<Rule>> rules = Combinators.combine(paths, Arbitraries.of(Access.READ, Access.WRITE, Access.DENY))
                .as((path, access) -> new Rule(path, access, Rank.PROFILE, "test"))
                .list()
                .ofMaxSize(8);
        Arbitrary<List<Guard>> guards =
                paths.map(path -> Guard.protect(path, "test")).list().ofMaxSize(3);
        return Combinators.combine(rules, guards).as((some, others) -> new PathRules(some, List.of(), others));
    }

    static Policy policy(PathRules rules) {
        User user = new User(Path.of("/a"), Path.of("/b"), Map.of());
        return new Policy(
                "test",
                user,
                List.of(user.directory()),
                List.of(),
                rules,
                false,
                Openings.NONE,
                false,
                Map.of(),
                Writes.DEFAULT,
                Limits.NONE);
    }
}
