# The preset of the agent in acpagent_test.go.
agent: small-agent
command: [acp-agent]
dialects:
  openai-chat: {prefix: vendor/, models: [model-a, model-b]}
capabilities: [retry, idle_timeout, switch, approval, resume]
policy: {fixed_backoff_ms: 40}
env:
  AGENT_MODEL: "{{model}}"
  AGENT_ATTEMPTS: "{{attempts}}"
  AGENT_IDLE_MS: "{{idle-ms}}"
