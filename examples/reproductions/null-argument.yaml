# The model sends null for an argument that may be null.
rules:
  - when: {has_results: false, last_user_contains: Refund}
    reply: {call: {name: refund, arguments: {order: A-17, due: null}}}
  - reply: Done.
