Feature: Each request replays the transcript

  @id:exact-transcript @REPLAY-1
  Scenario: A varied conversation comes back as it was served
    Given the model makes two calls at a time
    And the first call has no arguments
    When the user gives a task that takes two steps
    And the user asks a question
    Given the model says nothing before its calls
    And the first tool of each step reports an error
    When the user gives a task that takes two steps
    Then the primary answers
    And eight tool calls run in all

  @id:stable-prefix @REPLAY-3
  Scenario: Tools, system text and earlier messages keep their bytes over many requests
    When the user gives a task that takes five tool calls
    And the user gives a task that takes five tool calls
    Then the primary answers

  @id:many-messages @REPLAY-1
  Scenario: No limit on the number of messages cuts a history that fits
    Given the model makes three calls at a time
    When the user gives a task that takes 26 steps
    Then the history is not compacted

  @id:long-conversation @REPLAY-1
  Scenario: Long results and many messages stay whole while they fit
    Given each tool result holds 3,000 tokens
    When the user gives a task that takes 11 tool calls
    And the user gives a task that takes one tool call
    Then the history is not compacted

  @id:same-words @REPLAY-1
  Scenario: The same words sent twice are two messages
    When the user asks a question
    And the user says the same again
    Then the primary answers
