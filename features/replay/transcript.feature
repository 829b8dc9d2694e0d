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

  @id:across-retries @REPLAY-1 @REPLAY-3 @needs:retry
  Scenario: A retry sends the same transcript
    Given the primary serves server_error once at step 2
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:there-and-back @REPLAY-1 @REPLAY-2
  Scenario: The transcript survives a switch to another model and back
    Given the model's reasoning is signed
    When the user gives a task that takes one tool call
    And the user switches to model B
    And the user gives a task that takes one tool call
    And the user switches to model A
    And the user gives a task that takes one tool call
    Then the primary sees the models A-A-B-B-A-A, with no listing
