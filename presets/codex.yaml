# Codex, through codex-acp 0.16.0 (npm @zed-industries/codex-acp), which holds its own copy of Codex 0.137.0.
agent: codex-acp
command: [codex-acp]
dialects:
  openai-responses: {models: [gpt-5.5, gpt-5.4]}

capabilities: [retry, idle_timeout, switch, approval, resume]
# Its two counts of retries multiply, and each covers faults that the other does not. No case sets more than 3 attempts.
policy: {fixed_backoff_ms: 200, inner_attempts: 3, wraps_results: true}

env:
  CODEX_HOME: "{{home}}/.codex"
files:
  # Codex ignores OPENAI_BASE_URL, so it needs a provider of its own.
  .codex/config.toml: |
    model = "{{model}}"
    model_provider = "turndrill"
    check_for_update_on_startup = false
    [analytics]
    enabled = false
    [features]
    plugins = false
    apps = false
    shell_snapshot = false
    [model_providers.turndrill]
    name = "turndrill"
    base_url = "{{url}}/v1"
    env_key = "OPENAI_API_KEY"
    wire_api = "responses"
    request_max_retries = {{retries}}
    stream_max_retries = {{retries}}
    stream_idle_timeout_ms = {{idle-ms}}
