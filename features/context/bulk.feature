@needs:compaction @on:anthropic @on:openai-chat
Feature: A window that fills with something other than results
  These do not depend on the dialect, so two stand for all.

  Background:
    Given a model with a 16,000 token window

  @id:large-arguments @CONTEXT-1 @CONTEXT-2
  Scenario: The bulk is in the arguments of the calls
    Given the arguments of each call hold 1,200 tokens
    When the user gives a task that takes 15 tool calls
    Then the primary answers
    And 15 tool calls run in all

  @id:long-talk @CONTEXT-1 @CONTEXT-2
  Scenario: The bulk is in the answers, and no tool is ever called
    Given the answer comes in four chunks of 2,500 characters
    When the user asks a question
    And the user asks a question
    And the user asks a question
    And the user asks a question
    And the user asks a question
    And the user asks a question
    And the user asks a question
    And the user asks a question
    Then the primary answers
    And the history is compacted

  @id:long-instruction @CONTEXT-2
  Scenario: A long instruction stays whole through a compaction
    Given each tool result holds 1,200 tokens
    And summaries leave out the current instruction
    And the next prompt holds 1,500 tokens
    When the user gives a task that takes 13 tool calls
    Then the primary answers

  @id:huge-prompt @CONTEXT-4 @CORE-6
  Scenario: A prompt that is larger than the window does not break the session for good
    When the user asks a question
    Given the next prompt holds 20,000 tokens
    When the user asks a question
    Then no general check fails
