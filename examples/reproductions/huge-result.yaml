# The model calls a tool whose result is huge. It calls again if it cannot see that it did, at most three times.
rules:
  - when: {has_results: false, last_user_contains: Refund}
    times: 3
    reply: {call: {name: dump, arguments: {}}}
  - reply: Done.
