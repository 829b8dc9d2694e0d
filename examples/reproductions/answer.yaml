# The model answers, and calls nothing.
rules:
  - reply: I have refunded 1,250 cents, which will not reach you before Friday.
