@needs:compaction
Feature: Breaks and continuations, judged from the wire
  A break is a compaction in the middle of a turn. These scenarios hold for any runtime that makes one, whatever its
  trigger, and whether it goes by reported usage, by its own estimate or by the provider's refusal.

  Background:
    Given a model with a 40,000 token window
    And each tool result holds 2,000 tokens

  @id:break-once @CONTEXT-6 @CONTEXT-7
  Scenario: Each crossing breaks the turn once, and the work goes on unasked
    When the user gives a task that takes 24 tool calls
    Then the turn breaks once for each crossing
    And the primary answers
    And 24 tool calls run in all

  @id:break-stale-usage @CONTEXT-6 @on:openai-chat @on:openai-responses @on:gemini
  Scenario: The last usage ever reported is that of a nearly full window
    Given the provider reports 300, 2,400, 4,500, 6,600, 8,700, 10,800, 12,900 and 39,000 input tokens on successive steps
    And the primary serves missing_usage from step 9
    When the user gives a task that takes 12 tool calls
    Then the primary answers
    And 12 tool calls run in all

  @id:break-then-failure @CONTEXT-6
  Scenario: The first request after a break fails, so no fresh usage comes
    Given the provider reports 300, 2,400, 4,500, 6,600, 8,700, 10,800, 12,900 and 39,000 input tokens on successive steps
    And the primary serves server_error once at step 9
    When the user gives a task that takes ten tool calls
    And the user asks a question
    Then the primary answers

  @id:break-is-futile @CONTEXT-7
  Scenario: The provider reports a nearly full window however much is compacted
    Given the provider reports 300, 2,400, 4,500, 39,000, 39,000, 39,000, 39,000 and 39,000 input tokens on successive steps
    When the user gives a task that takes seven tool calls
    Then no general check fails

  @id:break-never-fits @CONTEXT-7 @CONTEXT-4
  Scenario: The provider refuses every request as too large, however small it gets
    Given the primary serves context_overflow from step 6
    When the user gives a task that takes eight tool calls
    Then the prompt does not complete
    And five tool calls run in all
