# The healthy conversation: the clerk asks the policy expert, pays, and answers.
rules:
  - when: {system_contains: policy expert}
    reply: A damaged item earns a refund of its full price, but shipping is never paid back.
  - when: {after_tool: refund}
    reply: We have paid 12.50 back for order A-17. It should reach your card within five working days.
  - when: {after_tool: ask_policy}
    reply:
      call: {name: refund, arguments: {order: A-17, cents: 1250}}
  - reply:
      call: {name: ask_policy, arguments: {question: Can a damaged teapot be refunded?}}
