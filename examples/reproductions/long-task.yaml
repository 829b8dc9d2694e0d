# The model reads page after page, for as long as it can see the task. A summary holds the task only if the request for it did.
rules:
  - when: {has_tools: false, history_contains: A-17}
    reply: The user wants order A-17 refunded. I have read enough.
  - when: {has_tools: false}
    reply: Some pages were read.
  - when: {history_contains: I have read enough}
    reply: I still know the task.
  - when: {history_contains: A-17}
    reply: {call: {name: read, arguments: {}}}
  - reply: I no longer know what the task is.
