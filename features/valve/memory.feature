@needs:valve
Feature: What the valve remembers, and for how long
  The squeeze brings the trigger down to 45,000.

  Background:
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens

  @id:slow-growth @VALVE-4
  Scenario: Growth counts from the turn's first reading, not from the last
    Given the provider reports 50,000, 60,000 and 70,000 input tokens on successive steps
    When the user gives a task that takes four tool calls
    Then the turn breaks after step 3

  @id:latest-cause @VALVE-4 @VALVE-9
  Scenario: A continuation is measured against the break that armed it, not an earlier one
    Given the provider reports 35,000, 60,000, 20,000, 100,000, 70,000 and 90,000 input tokens on successive steps
    When the user gives a task that takes seven tool calls
    Then the turn breaks after steps 2, 4 and 6

  @id:after-failed-continuation @VALVE-4
  Scenario: The prompt after a failed continuation is a turn of its own
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    And the primary serves invalid_request once at step 3
    When the user gives a task that takes three tool calls
    Given the provider reports 70,000 and 90,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    Then the turn breaks after step 2

  @id:cap-per-prompt @VALVE-9
  Scenario: Each prompt has its own allowance of continuations
    Given at most one continuation for each prompt
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    Given the provider reports 20,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:across-fallback @VALVE-2
  Scenario: A fallback does not start a new turn
    Given a primary and a fallback
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    And the primary serves overloaded from step 2
    When the user gives a task that takes three tool calls
    Then the turn breaks after step 2
    And the fallback answers

  @id:fallback-in-continuation @VALVE-9 @REPLAY-2 @on:anthropic @on:openai-responses @on:gemini @on:bedrock
  Scenario: A continuation that falls back takes none of the primary's reasoning along
    Given a primary and a fallback on the same dialect
    And the model's reasoning is signed
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    And the primary serves overloaded from step 3
    When the user gives a task that takes three tool calls
    Then the fallback answers

  @id:across-switch @VALVE-2
  Scenario: A pending rebuild outlasts a change of reasoning
    Given the provider reports 30,000, 35,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    And the user switches to high effort and no summary
    Then a rebuild is pending

  @id:cancel-at-break @VALVE-2 @RECOVERY-7 @on:anthropic @on:openai-chat
  Scenario: A cancel in the step that breaks the turn starts no continuation, then or later
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    And the user will cancel during the tool of step 2
    When the user gives a task that takes three tool calls
    Then the prompt is cancelled
    When the user gives a task that takes one tool call
    Then the primary answers
    And no continuation is pending
