# A tool round trip, with a provider that stumbles once.
keys: [sk-test]
models:
  - {id: small, window: 16000}
rules:
  - when: {after_tool: weather}
    reply:
      text: "It's 21 °C in Zürich 🌤"
      usage: {input: 900, cache_read: 800}
    fault: overloaded:once
  - when: {last_user_contains: weather}
    reply:
      calls:
        - name: weather
          arguments: {city: Zürich, days: 1.0}
      reasoning: I need the forecast.
  - when: {last_user_contains: hello}
    reply: {text: Hello there, chunk_chars: 20}
