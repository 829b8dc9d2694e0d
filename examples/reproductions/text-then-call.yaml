# The model says something before its call, and then says whether those words came back.
rules:
  - when: {last_user_contains: Thanks}
    reply: You are welcome.
  - when: {after_tool: refund, history_contains: I will refund it now}
    reply: My earlier words came back.
  - when: {after_tool: refund}
    reply: My earlier words are gone from the history.
  - reply: {text: I will refund it now., call: {name: refund, arguments: {order: A-17, cents: 1250}}}
