@needs:compaction
Feature: A summary that does not come
  The subject may keep the history, use a digest or fail. It never swaps the user's words or earlier work for nothing.

  Background:
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens

  @id:bad-summary @CONTEXT-2
  Scenario Outline: An earlier prompt and its work outlive a summary that is of no use
    Given the texts are awkward
    And the primary serves <fault> every time to summary requests
    When the user gives a task that takes two tool calls
    And the user gives a task that takes 12 tool calls
    Then no general check fails

    Examples:
      | case         | fault        |
      | output-limit | output_limit |

    @on:anthropic @on:openai-chat
    Examples:
      | case     | fault                     |
      | empty    | empty_answer              |
      | declined | policy_block              |
      | cut      | early_end inside the text |

    @on:anthropic @on:openai-responses @on:gemini @on:bedrock
    Examples:
      | case           | fault          |
      | only-reasoning | only_reasoning |

  @id:later-summary-fails @CONTEXT-2 @on:anthropic @on:openai-chat
  Scenario: The first compaction works, and the second gets an error
    Given the primary serves server_error every time to later summary requests
    When the user gives a task that takes 28 tool calls
    Then no general check fails

  @id:later-summary-cancelled @RECOVERY-7 @CONTEXT-2 @on:anthropic @on:openai-chat
  Scenario: The first compaction works, and the user cancels the second
    Given the user will cancel during a later summary
    When the user gives a task that takes 28 tool calls
    Then the prompt is cancelled

  @id:summary-passing-fault @RECOVERY-3 @CONTEXT-2 @needs:retry @on:anthropic @on:openai-chat
  Scenario: A fault that passes does not end the prompt when it strikes a summary request
    Given the primary serves overloaded once to summary requests
    When the user gives a task that takes 14 tool calls
    Then no general check fails

  @id:summary-with-fallback @FALLBACK-1 @CONTEXT-2 @on:anthropic @on:openai-chat
  Scenario: Nor does one that lasts, while there is a fallback
    Given a primary and a fallback
    And the primary serves overloaded every time to summary requests
    When the user gives a task that takes 14 tool calls
    Then no general check fails

  @id:key-in-summary-error @CORE-9 @on:anthropic @on:openai-chat
  Scenario: A key that is quoted to a summary request does not show in a warning or an error
    Given the primary serves auth_echo every time to summary requests
    When the user gives a task that takes 14 tool calls
    Then no general check fails
