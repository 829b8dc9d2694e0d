# LiteLLM's proxy reads its routes when it starts, so the config lists one for each case. See docs/gateways.md.
name: litellm
version: 1.82.6

command: [litellm, --config, "{{.Dir}}/config.yaml", --host, 127.0.0.1, --port, "{{.Port}}", --telemetry, "False"]
ready: /health/liveliness
start_timeout: 2m
max_sessions: 16

env:
  # Without these it downloads three files when it starts.
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True"
  LITELLM_LOCAL_BLOG_POSTS: "True"
  PYTHONPATH: "{{.Dir}}"

files:
  config.yaml: |
    model_list:
    {{- range $route := .Routes}}{{range .Providers}}
      - model_name: {{.Name}}
        litellm_params:
          model: {{.Kind}}/{{.Model}}
          api_base: {{.URL}}
          api_key: {{.Key}}
          timeout: {{$route.IdleSeconds}}
    {{- end}}{{end}}
    router_settings:
      # Fallbacks that come in a request are not used once a stream has begun, so they belong here.
      fallbacks: [
      {{- range .Routes}}{{if .Fallbacks}}
        { {{.Name}}: [{{range .Fallbacks}}{{.Name}}, {{end}}] },
      {{- end}}{{end}}
      ]

  # The proxy imports fastapi_sso for its login page, which no case uses. The conda-forge package comes without it.
  fastapi_sso/sso/base.py: |
    from pydantic import BaseModel
    class OpenID(BaseModel): ...
    class DiscoveryDocument: ...
  fastapi_sso/sso/microsoft.py: |
    class MicrosoftSSO: ...

request:
  model: "{{.Name}}"
  # In the config, num_retries is one number for the whole proxy.
  body: '{"num_retries": {{.Retries}}}'

dialects:
  anthropic: {kind: anthropic}
  openai-chat: {kind: openai}
  openai-responses: {kind: openai/responses}
  gemini: {kind: gemini, path: /v1beta}

capabilities: [fallback, retry, idle_timeout, big_integers]
policy:
  fixed_backoff_ms: 500
  cooldown_ms: 5000
  # Its HTTP layer resends once on a lost connection, whatever num_retries is.
  inner_attempts: 2
