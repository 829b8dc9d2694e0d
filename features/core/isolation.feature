Feature: Sessions and keys stay apart

  @id:two-sessions @CORE-8 @slow
  Scenario: A session that runs in the middle of another's prompt leaves no trace in it
    Given another session will run a whole task during the stream of step 1
    When the user gives a task that takes one tool call
    Then the primary answers
    Given another session will run a whole task during the tool
    When the user gives a task that takes one tool call
    Then the primary answers

  # The vendors mask a key that they quote, or leave it out. Some gateways do not.
  @id:key-in-error @CORE-9
  Scenario: A key that a gateway quotes does not show in the error
    Given the primary serves auth_echo every time
    When the user asks a question
    Then the prompt fails
