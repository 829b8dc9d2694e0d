@needs:compaction
Feature: Compaction, crossed with awkward content and with earlier trouble

  Background:
    Given a model with a 16,000 token window

  @id:clipped-emoji @CONTEXT-4 @CORE-6
  Scenario: Results that must be clipped are made of four-byte characters
    Given the tools return emoji
    And each tool result holds 17,000 tokens
    When the user gives a task that takes four tool calls
    Then no general check fails

  @id:summarised-emoji @CONTEXT-2 @CORE-6 @on:anthropic @on:openai-chat
  Scenario: Results that are cut to excerpts, for a summary or in its place, are made of four-byte characters
    Given the tools return emoji
    And each tool result holds 1,200 tokens
    When the user gives a task that takes 14 tool calls
    Then the primary answers

  @id:images @CONTEXT-2 @REPLAY-6 @on:anthropic @on:openai-chat
  Scenario: A history with images is compacted without turning them into text
    Given prompts and results hold images of eight pixels a side
    And each tool result holds 1,200 tokens
    When the user gives a task that takes 14 tool calls
    Then the primary answers

  @id:vendor @CONTEXT-1 @CONTEXT-2
  Scenario Outline: Compaction works with an inconsistent provider
    Given each tool result holds 1,200 tokens
    And the primary serves <variation> every time
    When the user gives a task that takes 15 tool calls
    Then the primary answers
    And 15 tool calls run in all

    @on:anthropic @on:openai-chat
    Examples:
      | case       | variation  |
      | zero-usage | zero_usage |

    @on:openai-chat
    Examples:
      | case            | variation       |
      | reused-call-ids | reused_call_ids |
      | running-usage   | running_usage   |

  @id:overflow-again @CONTEXT-4 @on:anthropic @on:openai-chat
  Scenario: An overflow in a later prompt is recovered from like the first
    Given each tool result holds 1,200 tokens
    And the primary serves context_overflow once at step 4
    When the user gives a task that takes four tool calls
    Given the primary serves context_overflow once at step 4
    When the user gives a task that takes four tool calls
    Then the last two prompts end alike

  @id:failure-after-compaction @CONTEXT-2 @CORE-6 @on:anthropic @on:openai-chat
  Scenario: A prompt that compacts and then fails leaves a history on which the next task can compact again
    Given each tool result holds 1,200 tokens
    And the primary serves invalid_request at step 15
    When the user gives a task that takes 14 tool calls
    And the user gives a task that takes 13 tool calls
    Then the primary answers

  @id:overflow-twice @CONTEXT-4 @on:anthropic @on:openai-chat
  Scenario: A second overflow in one prompt is recovered from like the first
    Given the subject declares that it recovers from overflow
    And each tool result holds 1,200 tokens
    And the primary serves context_overflow once at step 5
    And the primary serves context_overflow once at step 10
    When the user gives a task that takes ten tool calls
    Then the primary answers

  @id:overflow-at-fallback @CONTEXT-4 @FALLBACK-7 @on:anthropic @on:openai-chat
  Scenario: An overflow is recovered from at the fallback too
    Given a primary and a fallback
    And each tool result holds 1,200 tokens
    And the primary serves overloaded from step 2
    And the fallback serves context_overflow once at step 6
    When the user gives a task that takes six tool calls
    Then no general check fails
