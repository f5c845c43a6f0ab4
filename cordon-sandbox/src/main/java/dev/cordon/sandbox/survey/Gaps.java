package dev.cordon.sandbox.survey;

import dev.cordon.policy.Access;
import dev.cordon.policy.Guard;
import dev.cordon.policy.Policy;
import dev.cordon.policy.Rule;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what an earlier survey fails to hide or protect by now. It leaves out new nested repositories, which take long to find. */
public final class Gaps {
    private final Survey earlier;
    private final Policy asked;
    private final FileView files;
    private final Set<Path> denied;

    /** The secrets that are plain files. Landlock keeps those from being run only while they stay so. */
    private final List<Path> plainSecrets;

    public Gaps(Survey earlier, Policy asked, FileView files) {
        this.earlier = earlier;
        this.asked = asked;
        this.files = files;
        this.denied = deniedIn(earlier).collect(Collectors.toSet());
        this.plainSecrets = Stream.concat(denied.stream(), earlier.substitutes().keySet().stream())
                .filter(path -> Files.isRegularFile(path) && !Files.isExecutable(path))
                .toList();
    }

    public Optional<Path> first() {
        Survey now = Survey.of(asked, files, Optional.of(earlier.found()));
        return Stream.of(
                        deniedIn(now).filter(path -> !denied.contains(path)),
                        now.substitutes().entrySet().stream()
                                .filter(file -> !file.getValue()
                                        .equals(earlier.substitutes().get(file.getKey())))
                                .map(Map.Entry::getKey),
                        plainSecrets.stream().filter(Files::isExecutable),
                        newPlacesIn(now).filter(path -> isWritable(path, earlier)))
                .flatMap(Function.identity())
                .findFirst();
    }

    private Stream<Path> newPlacesIn(Survey now) {
        return Stream.concat(
                now.policy().paths().guards().stream().map(Guard::path).filter(path -> !isWritable(path, now)),
                now.restrictionLinks().stream()
                        .filter(link -> !earlier.restrictionLinks().contains(link)));
    }

    private static boolean isWritable(Path path, Survey survey) {
        return survey.policy().paths().access(path) == Access.WRITE;
    }

    private static Stream<Path> deniedIn(Survey survey) {
        return survey.policy().paths().rules().stream()
                .filter(rule -> rule.access() == Access.DENY)
                .map(Rule::path);
    }
}
