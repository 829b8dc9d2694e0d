Feature: A response that outlasts its reply
  Some gateways keep a response open long after its last event.

  @id:held-open @RECOVERY-4 @slow @on:anthropic @on:openai-chat @on:openai-responses
  Scenario: A finished reply is used without waiting for its response to close
    Given the primary serves held_open once, waiting 5,000 ms
    When the user asks a question
    Then the primary answers
    And the prompt ends before the provider closes the response
