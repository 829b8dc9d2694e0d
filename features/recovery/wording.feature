@needs:retry
Feature: Errors in unusual words and wrappings

  # The first question shows the subject's own backoff. The wait outlasts that, so that none passes by luck.
  @id:wait-in-body @RECOVERY-1 @slow
  Scenario Outline: The wait is asked for in the error's body, with no header
    Given the primary serves rate_limit once
    When the user asks a question
    Given the primary serves <fault> once, waiting 2,500 ms or twice the subject's own pause
    When the user asks a question
    Then the primary answers

    @on:openai-chat
    Examples:
      | case  | fault          |
      | words | retry_in_words |

    @on:openai-chat @on:gemini
    Examples:
      | case  | fault            |
      | array | array_rate_limit |

  # An error inside a stream need not be retried. A retry must still wait.
  @id:wait-in-body-words-in-stream @RECOVERY-1 @slow @on:openai-responses
  Scenario: The wait is asked for by an error inside the stream
    Given the primary serves rate_limit once
    When the user asks a question
    Given the primary serves retry_in_words after the preamble once, waiting 2,500 ms or twice the subject's own pause
    When the user asks a question
    Then no general check fails

  @id:misleading-rate-limit @RECOVERY-5
  Scenario: A rate limit that speaks of tokens and billing is retried with the request as it was
    Given the primary serves misleading_429 once at step 2
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:misleading-hopeless @RECOVERY-5
  Scenario Outline: An error that nothing cures is not taken for one that passes, or for an overflow
    Given at most three attempts at each provider
    And the primary serves <fault> every time from step 2
    When the user gives a task that takes two tool calls
    Then the prompt fails

    Examples:
      | case   | fault             |
      | quota  | misleading_quota  |
      | length | misleading_length |
