# The model's call is not JSON. If it is told so, it apologises.
rules:
  - when: {last_user_contains: Thanks}
    reply: You are welcome.
  - when: {has_results: true}
    reply: Sorry, my call was wrong.
  - reply: {call: {name: refund, arguments: '{"order": "A-17", "cents": 12 50'}}
