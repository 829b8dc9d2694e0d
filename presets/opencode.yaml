# opencode (npm opencode-ai), as of 1.18.33.
agent: OpenCode
command: [opencode, acp]
dialects:
  anthropic: {prefix: anthropic/, models: [claude-sonnet-4-5, claude-opus-4-5]}
  openai-chat: {prefix: compatible/, models: [model-a, model-b]}
  openai-responses: {prefix: openai/, models: [gpt-5, gpt-5-mini]}
  gemini: {prefix: google/, models: [gemini-3-flash-preview, gemini-3.1-pro-preview]}

capabilities: [retry, idle_timeout, switch, approval, resume]
# Neither can be set: five retries, after 2 s and then twice as long each time.
attempts: 6
policy: {fixed_backoff_ms: 2000, keeps_partial_text: true}
longest_wait: 45s
denial_ends_turn: true

env:
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
  OPENCODE_PURE: "1"
  # Each session would otherwise index and watch its work folder.
  OPENCODE_DISABLE_FFF: "1"
  OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: "1"
  OPENCODE_CONFIG: ""
  OPENCODE_CONFIG_DIR: ""
  # It tries to install its plugin package as it starts.
  npm_config_offline: "true"
  OPENCODE_CONFIG_CONTENT: |
    {
      "share": "disabled",
      "snapshot": false,
      "model": "{{model}}",
      "permission": {"turndrill_write_note": "ask"},
      "enabled_providers": ["anthropic", "compatible", "openai", "google"],
      "provider": {
        "anthropic": {"options": {"baseURL": "{{url}}/v1", "chunkTimeout": {{idle-ms}} }},
        "openai": {"options": {"baseURL": "{{url}}/v1", "chunkTimeout": {{idle-ms}} }},
        "google": {"options": {"baseURL": "{{url}}/v1beta", "apiKey": "{{key}}", "chunkTimeout": {{idle-ms}} }},
        "compatible": {
          "npm": "@ai-sdk/openai-compatible",
          "options": {"baseURL": "{{url}}/v1", "apiKey": "{{key}}", "chunkTimeout": {{idle-ms}} },
          "models": {
            "model-a": {"limit": {"context": 200000, "output": 8000}},
            "model-b": {"limit": {"context": 200000, "output": 8000}}
          }
        }
      }
    }
