Feature: A response that outlasts its reply
  Some gateways keep a response open long after its last event, or never finish the body of an error.

  @id:held-open @RECOVERY-4 @slow @on:anthropic @on:openai-chat @on:openai-responses
  Scenario: A finished reply is used without waiting for its response to close
    Given the primary serves held_open once, waiting 5,000 ms
    When the user asks a question
    Then the primary answers
    And the prompt ends before the provider closes the response

  # The subject may go by the status at once, or wait for the body until its idle limit.
  @id:stalled-error @RECOVERY-4
  Scenario: An error whose body never ends does not hold the prompt
    Given at most one attempt at each provider
    And the primary serves stalled_error every time
    When the user asks a question
    Then the prompt does not complete
