name: Cordon
description: Runs Codex or Claude Code with least privilege, and keeps the API key out of its reach. Replaces openai/codex-action.
branding:
  icon: shield
  color: gray-dark

inputs:
  prompt:
    description: What the agent should do. With neither this nor prompt-file, the action only sets up `codex` for later steps.
    default: ""
  prompt-file:
    description: A file that holds the prompt.
    default: ""
  output-file:
    description: A file that gets the final message too.
    default: ""
  openai-api-key:
    description: The API key. It stays in Cordon's proxy.
    default: ""
  responses-api-endpoint:
    description: The whole URL of the Responses API, if it is not OpenAI's.
    default: ""
  working-directory:
    description: The agent's workspace. The default is the checkout.
    default: ""
  sandbox:
    description: A legacy mode, which is read-only, workspace-write (the default) or danger-full-access. Not with permission-profile.
    default: ""
  permission-profile:
    description: ":read-only, :workspace, :danger-full-access, or a profile in the Codex home's config.toml."
    default: ""
  codex-version:
    description: The version of @openai/codex. The default is the one on PATH, or else the latest.
    default: ""
  codex-args:
    description: More arguments for `codex exec`, as a JSON array or as shell words. Only harmless ones are accepted.
    default: ""
  output-schema:
    description: A JSON Schema for the final message.
    default: ""
  output-schema-file:
    description: A file that holds the schema.
    default: ""
  model:
    description: The model.
    default: ""
  effort:
    description: The reasoning effort.
    default: ""
  codex-home:
    description: The directory of Codex's trusted configuration. Keep it outside the checkout.
    default: ""
  safety-strategy:
    description: drop-sudo, isolate, unprivileged-user, read-only or unsafe.
    default: drop-sudo
  codex-user:
    description: The existing account that the agent runs as under unprivileged-user.
    default: ""
  allow-users:
    description: Accounts that may start the agent without write access, or * for anyone.
    default: ""
  allow-bots:
    description: Whether github-actions[bot] may start the agent.
    default: "false"
  allow-bot-users:
    description: Other bots that may start the agent.
    default: ""
  pass-env:
    description: Names of variables that the agent's commands get besides the allowlist, or NAME=VALUE lines.
    default: ""
  write:
    description: More paths that the agent may write, one on each line.
    default: ""
  read:
    description: Paths that the agent may read, and only read, one on each line.
    default: ""
  deny:
    description: Paths or globs to hide from the agent, one on each line.
    default: ""
  allow-host:
    description: Hosts that the agent may reach, as in *.example.com or localhost:5432.
    default: ""
  allow-socket:
    description: Unix sockets of the runner that the agent may reach, one on each line.
    default: ""
  allow-git-commit:
    description: Lets the agent add, commit, branch and stash in the checkout.
    default: "false"
  report-writes:
    description: Names each write that was refused. It slows writes down.
    default: "false"
  max-processes:
    description: Caps the processes and threads of the agent's commands.
    default: ""
  max-memory:
    description: Caps their memory, as in 512M or 4G.
    default: ""
  timeout:
    description: Ends the run after this long, as in 90s or 1h30m.
    default: ""
  upstream-timeout:
    description: How long the provider may take to begin an answer. The default is 1m, and for claude 30m.
    default: ""
  agent:
    description: codex or claude.
    default: "codex"
  anthropic-api-key:
    description: The key, where the agent is claude.
    default: ""
  provider:
    description: openai, azure or anthropic. The default is the agent's own.
    default: ""
  auth-header:
    description: The header that carries the key. The default is the provider's own.
    default: ""
  upstream-ca:
    description: A PEM file with more certificate authorities to trust.
    default: ""
  upstream-proxy:
    description: A company's proxy for the provider, or none. The default is HTTPS_PROXY.
    default: ""
  max-tokens:
    description: Ends the run once this many tokens are used, as in 500k.
    default: ""
  max-requests:
    description: Ends the run after this many requests to the model.
    default: ""
  allow-model:
    description: The models that the agent may ask for. A name may end in *.
    default: ""
  report:
    description: A file for the report of the run, as JSON.
    default: ""

outputs:
  final-message:
    description: The agent's final message, unchanged.
    value: ${{ steps.run.outputs.final-message }}
  requests:
    description: How many requests went to the model.
    value: ${{ steps.run.outputs.requests }}
  input-tokens:
    description: The tokens that the model read.
    value: ${{ steps.run.outputs.input-tokens }}
  output-tokens:
    description: The tokens that it wrote.
    value: ${{ steps.run.outputs.output-tokens }}
  total-tokens:
    description: Both, and an estimate for requests whose usage was not reported.
    value: ${{ steps.run.outputs.total-tokens }}

runs:
  using: composite
  steps:
    # A step of its own, so that a build never has the key.
    - name: Find or build Cordon
      id: cordon
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/lib/find-for-action"

    - name: Run Cordon
      id: run
      shell: bash
      run: exec "$CORDON_INPUT_PROGRAM" action
      env:
        CORDON_INPUT_PROGRAM: ${{ steps.cordon.outputs.program }}
        CORDON_INPUT_GITHUB_TOKEN: ${{ github.token }}
        CORDON_INPUT_PROMPT: ${{ inputs.prompt }}
        CORDON_INPUT_PROMPT_FILE: ${{ inputs.prompt-file }}
        CORDON_INPUT_OUTPUT_FILE: ${{ inputs.output-file }}
        CORDON_INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        CORDON_INPUT_RESPONSES_API_ENDPOINT: ${{ inputs.responses-api-endpoint }}
        CORDON_INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        CORDON_INPUT_SANDBOX: ${{ inputs.sandbox }}
        CORDON_INPUT_PERMISSION_PROFILE: ${{ inputs.permission-profile }}
        CORDON_INPUT_CODEX_VERSION: ${{ inputs.codex-version }}
        CORDON_INPUT_CODEX_ARGS: ${{ inputs.codex-args }}
        CORDON_INPUT_OUTPUT_SCHEMA: ${{ inputs.output-schema }}
        CORDON_INPUT_OUTPUT_SCHEMA_FILE: ${{ inputs.output-schema-file }}
        CORDON_INPUT_MODEL: ${{ inputs.model }}
        CORDON_INPUT_EFFORT: ${{ inputs.effort }}
        CORDON_INPUT_CODEX_HOME: ${{ inputs.codex-home }}
        CORDON_INPUT_SAFETY_STRATEGY: ${{ inputs.safety-strategy }}
        CORDON_INPUT_CODEX_USER: ${{ inputs.codex-user }}
        CORDON_INPUT_ALLOW_USERS: ${{ inputs.allow-users }}
        CORDON_INPUT_ALLOW_BOTS: ${{ inputs.allow-bots }}
        CORDON_INPUT_ALLOW_BOT_USERS: ${{ inputs.allow-bot-users }}
        CORDON_INPUT_PASS_ENV: ${{ inputs.pass-env }}
        CORDON_INPUT_WRITE: ${{ inputs.write }}
        CORDON_INPUT_READ: ${{ inputs.read }}
        CORDON_INPUT_DENY: ${{ inputs.deny }}
        CORDON_INPUT_ALLOW_HOST: ${{ inputs.allow-host }}
        CORDON_INPUT_ALLOW_SOCKET: ${{ inputs.allow-socket }}
        CORDON_INPUT_ALLOW_GIT_COMMIT: ${{ inputs.allow-git-commit }}
        CORDON_INPUT_REPORT_WRITES: ${{ inputs.report-writes }}
        CORDON_INPUT_MAX_PROCESSES: ${{ inputs.max-processes }}
        CORDON_INPUT_MAX_MEMORY: ${{ inputs.max-memory }}
        CORDON_INPUT_TIMEOUT: ${{ inputs.timeout }}
        CORDON_INPUT_UPSTREAM_TIMEOUT: ${{ inputs.upstream-timeout }}
        CORDON_INPUT_AGENT: ${{ inputs.agent }}
        CORDON_INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        CORDON_INPUT_PROVIDER: ${{ inputs.provider }}
        CORDON_INPUT_AUTH_HEADER: ${{ inputs.auth-header }}
        CORDON_INPUT_UPSTREAM_CA: ${{ inputs.upstream-ca }}
        CORDON_INPUT_UPSTREAM_PROXY: ${{ inputs.upstream-proxy }}
        CORDON_INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        CORDON_INPUT_MAX_REQUESTS: ${{ inputs.max-requests }}
        CORDON_INPUT_ALLOW_MODEL: ${{ inputs.allow-model }}
        CORDON_INPUT_REPORT: ${{ inputs.report }}
