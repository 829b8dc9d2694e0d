# The model calls refund once, and then says so.
rules:
  - when: {last_user_contains: Thanks}
    reply: You are welcome.
  - when: {after_tool: refund}
    reply: I have refunded 1,250 cents, which will not reach you before Friday.
  - reply: {call: {name: refund, arguments: {order: A-17, cents: 1250}}}
