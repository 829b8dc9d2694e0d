# Two calls with the same id, as some compatible vendors send them. The model then says whether it sees both.
rules:
  - when: {has_results: false}
    reply: {call: {name: refund, id: call_0, arguments: {order: A-17, cents: 1250}}}
  - when: {has_results: true}
    times: 1
    reply: {call: {name: refund, id: call_0, arguments: {order: B-18, cents: 300}}}
  - when: {step: 3}
    reply: I see both of my calls.
  - reply: One of my two calls is gone from the history.
