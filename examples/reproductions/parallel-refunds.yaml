# Two calls in one reply.
rules:
  - when: {has_results: true}
    reply: I have refunded both orders.
  - reply:
      calls:
        - {name: refund, arguments: {order: A-17, cents: 1250}}
        - {name: refund, arguments: {order: B-18, cents: 300}}
