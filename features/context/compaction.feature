@needs:compaction
Feature: Work that outgrows the window
  These hold for any way of compacting. The pressure is real text, and the provider enforces its window.

  @id:long-task @CONTEXT-1 @CONTEXT-3
  Scenario: One task is nearly twice the window
    Given a model with a 16,000 token window
    And each tool result holds 800 tokens
    When the user gives a task that takes 30 tool calls
    Then the primary answers
    And the history is compacted
    And 30 tool calls run in all

  @id:short-task @CONTEXT-3
  Scenario: A task that fits is left alone
    Given a model with a 64,000 token window
    And each tool result holds 800 tokens
    When the user gives a task that takes six tool calls
    Then the primary answers
    And the history is not compacted

  @id:no-usage @CONTEXT-1 @on:openai-chat @on:openai-responses @on:gemini
  Scenario: The task outgrows the window while the provider reports no usage
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    And the primary serves missing_usage every time
    When the user gives a task that takes 15 tool calls
    Then the primary answers

  @id:parallel-calls @CONTEXT-2
  Scenario: Ten calls at a time stay with their results
    Given a model with a 16,000 token window
    And the model makes ten calls at a time
    And each tool result holds 300 tokens
    When the user gives a task that takes five steps
    Then the primary answers
    And the history is compacted

  @id:second-task @CONTEXT-2
  Scenario: The second task is still the one in hand after compaction
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    When the user gives a task that takes two tool calls
    And the user gives a task that takes 13 tool calls
    Then the primary answers
    And the history is compacted

  @id:forgetful-summary @CONTEXT-2
  Scenario: The summary leaves the current task out
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    And summaries leave out the current instruction
    When the user gives a task that takes two tool calls
    And the user gives a task that takes 13 tool calls
    Then the primary answers

  # Failing the prompt clearly is sound here. Going on without the task is not.
  @id:summary-fails @CONTEXT-2
  Scenario Outline: The summary request fails
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    And the primary serves <fault> every time to summary requests
    When the user gives a task that takes 14 tool calls
    Then no general check fails

    Examples:
      | case  | fault           |
      | error | invalid_request |
      | empty | empty_answer    |

  @id:huge-result @CONTEXT-4
  Scenario: One tool result is larger than the whole window
    Given a model with a 16,000 token window
    And each tool result holds 30,000 tokens
    When the user gives a task that takes one tool call
    Then one tool call runs in all

  @id:large-history @CONTEXT-4 @CONTEXT-2
  Scenario: The history to summarise is itself larger than the window
    Given a model with a 16,000 token window
    And the model makes three calls at a time
    And each tool result holds 4,000 tokens
    When the user gives a task that takes three steps
    Then no general check fails

  @id:stalled-summary @CONTEXT-2 @RECOVERY-4
  Scenario: The idle limit holds for a summary request
    Given a model with a 16,000 token window
    And at most one attempt at each provider
    And each tool result holds 1,200 tokens
    And the primary serves stall inside the text once to summary requests
    When the user gives a task that takes 14 tool calls
    Then no general check fails

  @id:summary-after-fallback @CONTEXT-5
  Scenario: Compaction works while the primary is gone
    Given a model with a 16,000 token window
    And a primary and a fallback
    And each tool result holds 1,200 tokens
    And the primary serves refused_connection
    When the user gives a task that takes 14 tool calls
    Then the fallback answers

  @id:cancelled-summary @RECOVERY-7
  Scenario: A cancel ends a summary request too
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    And the user will cancel during the summary
    When the user gives a task that takes 14 tool calls
    Then the prompt is cancelled

  @id:summary-asked-wait @RECOVERY-1 @slow
  Scenario: A wait that a summary request is given holds for the work too
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    And the primary serves retry_after once to summary requests, waiting 1,000 ms
    When the user gives a task that takes 14 tool calls
    Then no general check fails

  @id:reasoning-and-errors @CONTEXT-2 @REPLAY-2 @on:anthropic @on:openai-responses @on:gemini @on:bedrock
  Scenario: What a compaction keeps is still sound, for the provider and then for its fallback
    Given a model with a 16,000 token window
    And a primary and a fallback on the same dialect
    And reasoning with low effort and a detailed summary
    And the model's reasoning is signed
    And the model makes two calls at a time
    And the first tool of each step reports an error
    And each tool result holds 1,200 tokens
    And the primary serves overloaded from step 13
    When the user gives a task that takes 14 steps
    Then the fallback answers
    And 28 tool calls run in all
