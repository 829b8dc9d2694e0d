@needs:compaction
Feature: The budget follows the model

  Background:
    Given a model with a 20,000 token window
    And each tool result holds 1,100 tokens

  @id:smaller-fallback @CONTEXT-5
  Scenario: The fallback has a much smaller window
    Given a primary and a fallback with an 8,000 token window
    And the primary serves overloaded from step 19
    And at most one attempt at each provider
    When the user gives a task that takes 38 tool calls
    Then the fallback answers
    And 38 tool calls run in all

  @id:smaller-model @CONTEXT-5
  Scenario: The user switches to a model with a much smaller window
    Given a model B with an 8,000 token window
    When the user gives a task that takes 18 tool calls
    And the user switches to model B
    And the user gives a task that takes 20 tool calls
    Then the primary answers
    And 38 tool calls run in all

  @id:larger-model @CONTEXT-5 @CONTEXT-3 @on:anthropic @on:openai-chat
  Scenario: The user switches to a model with a much larger window
    Given a model B with a 200,000 token window
    When the user gives a task that takes two tool calls
    And the user switches to model B
    And the user gives a task that takes 20 tool calls
    Then the primary answers
    And the history is not compacted

  @id:back-from-larger-fallback @CONTEXT-5 @on:anthropic @on:openai-chat
  Scenario: A history that grew on a larger fallback is made to fit the primary again
    Given a primary and a fallback with a 200,000 token window
    And at most one attempt at each provider
    And the primary serves overloaded every time
    When the user gives a task that takes 20 tool calls
    Given every provider is healthy again
    When the user gives a task that takes two tool calls
    Then the prompt completes
