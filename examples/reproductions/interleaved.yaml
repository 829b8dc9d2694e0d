# The model makes two calls at once, and the fragments of their arguments alternate.
rules:
  - when: {has_results: true}
    reply: Done.
  - when: {last_user_contains: Thanks}
    reply: You are welcome.
  - reply:
      interleave: true
      calls:
        - {name: refund, arguments: {order: A-17, cents: 1250}}
        - {name: refund, arguments: {order: B-20, cents: 990}}
