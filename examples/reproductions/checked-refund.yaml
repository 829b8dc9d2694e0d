# The model calls refund with both arguments, and says whether the result complains that they are missing.
rules:
  - when: {last_user_contains: Thanks}
    reply: You are welcome.
  - when: {after_tool: refund, last_result_contains: Field required}
    reply: I sent both arguments, but the tool got none.
  - when: {after_tool: refund}
    reply: I have refunded 1,250 cents.
  - reply: {call: {name: refund, arguments: {order: A-17, cents: 1250}}}
