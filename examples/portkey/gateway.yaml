# Portkey's gateway takes its routing from a header, so one process serves every case. See docs/gateways.md.
name: portkey
version: 1.15.2

# It listens on every interface, so run it in a container or network namespace, as `make interop-portkey` does.
command: [node, node_modules/@portkey-ai/gateway/build/start-server.js, "--port={{.Port}}", --headless]

request:
  headers:
    x-portkey-config: |
      {
        "strategy": {"mode": "fallback"},
        "retry": {"attempts": {{.Retries}}, "use_retry_after_header": true},
        "targets": [
          {{range $i, $p := .Providers}}{{if $i}},{{end}}
          {"provider": "{{.Kind}}", "custom_host": "{{.URL}}", "api_key": "{{.Key}}", "override_params": {"model": "{{.Model}}"}}
          {{end}}
        ]
      }

# It cannot turn a Chat request into one for OpenAI's Responses API. It asks Gemini for a stream without alt=sse,
# a form that the fakes answer in one piece.
dialects:
  anthropic: {kind: anthropic, path: /v1}
  openai-chat: {kind: openai}

# Its request_timeout ends with the response's headers, so it is no idle limit.
capabilities: [fallback, retry]
policy:
  fixed_backoff_ms: 1000
