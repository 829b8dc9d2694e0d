# The model calls a slow tool, during which the client cancels.
rules:
  - when: {last_user_contains: Thanks}
    reply: You are welcome.
  - reply: {call: {name: slow, arguments: {}}}
