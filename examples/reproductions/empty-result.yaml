# The model calls a tool that finds nothing, and so returns an empty string.
rules:
  - when: {has_results: false, last_user_contains: Refund}
    reply: {call: {name: search, arguments: {}}}
  - reply: I found nothing.
