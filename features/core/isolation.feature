Feature: Sessions and keys stay apart

  @id:two-sessions @CORE-8 @slow
  Scenario: Two sessions whose prompts overlap leave no trace in each other
    Given another session will begin a task during the stream of step 1
    When the user gives a task that takes one tool call
    Then the primary answers
    Given another session will begin a task during the tool
    When the user gives a task that takes one tool call
    Then the primary answers

  # The vendors mask a key that they quote, or leave it out. Some gateways do not.
  @id:key-in-error @CORE-9
  Scenario: A key that a gateway quotes does not show in the error
    Given the primary serves auth_echo every time
    When the user asks a question
    Then the prompt fails

  @id:key-in-connection-error @CORE-9
  Scenario: The error of a failed connection does not quote the key
    Given the primary serves reset before the headers every time
    When the user asks a question
    Then the prompt fails

  @id:key-of-fallback-in-error @CORE-9 @on:anthropic @on:openai-chat
  Scenario: Nor does a fallback's key
    Given a primary and a fallback
    And the primary serves overloaded every time
    And the fallback serves auth_echo every time
    When the user asks a question
    Then the prompt fails

  @id:cancel-beside @CORE-8 @RECOVERY-7 @on:anthropic @on:openai-chat
  Scenario: A cancel stops its own session alone
    Given the user will cancel during the stream
    When another session begins a task
    And the user asks a question
    Then the prompt is cancelled
