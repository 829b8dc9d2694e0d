# Gemini CLI (npm @google/gemini-cli), as of 0.61.0.
agent: gemini-cli
command: [gemini, --acp]
dialects:
  gemini: {models: [gemini-2.5-flash, gemini-2.5-pro]}

capabilities: [retry, switch, approval, resume]
# No setting shortens the backoff. It starts at 5 s, less up to 30% of jitter.
policy: {fixed_backoff_ms: 5000, wraps_results: true}
longest_wait: 80s

env:
  GEMINI_CLI_HOME: "{{home}}"
  GEMINI_MODEL: "{{model}}"
  GEMINI_CLI_TRUST_WORKSPACE: "true"
  GEMINI_CLI_NO_RELAUNCH: "true"
  # With these set, it cannot reach an MCP server over HTTP on Node 26. No proxy is passed on, so they are not needed.
  NO_PROXY: ""
  no_proxy: ""
files:
  .gemini/settings.json: |
    {
      "security": {"auth": {"selectedType": "gemini-api-key"}},
      "privacy": {"usageStatisticsEnabled": false},
      "telemetry": {"enabled": false},
      "general": {"maxAttempts": {{attempts}}, "enableAutoUpdate": false, "enableAutoUpdateNotification": false}
    }
