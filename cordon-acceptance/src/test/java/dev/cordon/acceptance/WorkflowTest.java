package dev.cordon.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped workflows and both action.yml files, under the real act. */
class WorkflowTest extends RunnerScene {
    private static final Path SOURCE = Path.of(System.getenv("ACTION_SOURCE"));

    /** Stands in for actions/checkout, which cannot be fetched here. */
    private static final String CHECKOUT = """
            name: Checkout
            description: Clones the scene's repository.
            runs:
              using: composite
              steps:
                - shell: bash
                  run: git clone -q "$ORIGIN" .
            """;

    /** A shipped example, with more inputs for the agent's step. */
    private String example(String name, String... inputs) throws IOException {
        String more = Stream.of(concat(inputs, "responses-api-endpoint: " + model.url()))
                .collect(Collectors.joining("\n          "));
        return Files.readString(SOURCE.resolve("examples/" + name))
                .replace("openai-api-key:", more + "\n          openai-api-key:");
    }

    private Result act(String event, String workflow) throws Exception {
        write(outside.resolve("checkout/action.yml"), CHECKOUT);
        write(outside.resolve("workflow.yml"), workflow);
        write(outside.resolve("event.json"), "{\"pull_request\":{\"number\":7}}");
        write(work.resolve("README.md"), "A project.\n");
        host("git add . && git commit -qm one && git remote add origin https://github.com/" + ScriptedGitHub.REPOSITORY)
                .assertOk();
        return finish(startStep(
                """
                exec env -i HOME="$HOME" PATH="$PATH" OPENAI_API_KEY="$key" GITHUB_TOKEN="$token" act %1$s -W %2$s/workflow.yml -e %2$s/event.json \
                -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server --no-skip-checkout --actor maintainer \
                -s OPENAI_API_KEY -s GITHUB_TOKEN --env GITHUB_API_URL="$GITHUB_API_URL" --env ORIGIN="$PWD" --env CORDON_HOME=%3$s \
                --local-repository OWNER/cordon@v0=%4$s --local-repository actions/checkout@v5=%2$s/checkout 2>&1
                """.formatted(event, outside, SOURCE.getParent(), SOURCE),
                Map.of("key", KEY, "token", ScriptedGitHub.TOKEN)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop-sudo", "isolate", "unprivileged-user", "read-only", "unsafe"})
    void theTwoJobWorkflowPostsTheReview(String name) throws Exception {
        commands("git log --format=%s; id -un; touch made 2>&1 && echo wrote");
        String[] inputs = strategy(name);
        String workflow = example("review.yml", inputs);
        if (name.equals("read-only")) {
            workflow = workflow.replace("permission-profile: \":workspace\"", "");
        }
        act("pull_request", workflow).assertOk();
        String account = inputs.length > 1 ? inputs[1].substring("codex-user: ".length()) : runner;
        assertThat(printed()).singleElement(STRING).startsWith("one\n" + account + "\n");
        assertThat(printed().getFirst().endsWith("wrote")).isEqualTo(!name.equals("read-only") && inputs.length == 1);
        assertThat(model.requests())
                .extracting(ScriptedModel.Request::authorization)
                .containsOnly("Bearer " + KEY);
        assertThat(github.comments)
                .singleElement()
                .extracting(ScriptedGitHub.Comment::body, STRING)
                .endsWith("\n\ndone");
        assertThat(hasSudo()).isEqualTo(ROOT || !name.equals("drop-sudo"));
    }

    /** Also run where there is no bubblewrap, and no namespace to be had. */
    @Test
    @Tag(NOT_FOR_ROOT)
    void aRunnerWithoutSudoPostsTheReview() throws Exception {
        runner = newAccount();
        commands("touch made && echo wrote; touch .git/made 2>/dev/null || echo refused");
        act("pull_request", example("review.yml")).assertOk();
        assertThat(printed()).containsExactly("wrote\nrefused");
        assertThat(github.comments).hasSize(1);
    }

    @Test
    void theExampleForAnotherAccountLetsItIntoAClosedHome() throws Exception {
        commands("id -un; touch made && echo wrote");
        host("chmod 750 " + home).assertOk();
        act("workflow_dispatch", example("unprivileged-user.yml")).assertOk();
        assertThat(printed()).containsExactly("agent\nwrote");
    }

    @Test
    void aMessageArrivesUnchangedAndIssuesNoCommand() throws Exception {
        String commands = "::set-output name=forged::1\n  ::add-mask::visible\nx ##[set-output name=forged;]1\n";
        String message = commands + "EOF\nEND\nfinal-message<<x\n$(id) `id` $HOME %0A \\n \"é😀\"\n\n";
        model.close();
        model = new ScriptedModel(
                List.of(ScriptedModel.command("printf '" + commands + "'"), ScriptedModel.message(message)));
        Result result = act("pull_request", """
                on: pull_request
                jobs:
                  only:
                    runs-on: ubuntu-latest
                    steps:
                      - uses: OWNER/cordon@v0
                        id: agent
                        with:
                          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
                          responses-api-endpoint: %s
                          prompt: go
                      - run: printf %%s "$MESSAGE" >%s/message; echo still visible; echo ::set-output name=control::1
                        env:
                          MESSAGE: ${{ steps.agent.outputs.final-message }}
                      - uses: OWNER/cordon/comment@v0
                        with:
                          message: ${{ steps.agent.outputs.final-message }}
                """.formatted(model.url(), outside)).assertOk();
        assertThat(Files.readString(outside.resolve("message"))).isEqualTo(message);
        assertThat(result.out())
                .contains("still visible", "::set-output:: control=1")
                .doesNotContain("::set-output:: forged");
        assertThat(github.comments)
                .singleElement()
                .extracting(ScriptedGitHub.Comment::body, STRING)
                .endsWith(message);
    }

    @Test
    void aStepAfterSetUpCallsCodex() throws Exception {
        commands("touch ../escaped; test -z \"$ORIGIN\" && touch made");
        act("pull_request", """
                on: pull_request
                jobs:
                  only:
                    runs-on: ubuntu-latest
                    steps:
                      - uses: OWNER/cordon@v0
                        with:
                          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
                          responses-api-endpoint: %s
                      - run: codex exec go >%s/answer; test -e made; test ! -e ../escaped
                """.formatted(model.url(), outside)).assertOk();
        assertThat(outside.resolve("answer")).hasContent("done");
    }
}
