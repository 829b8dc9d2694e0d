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

  @id:bare-status @RECOVERY-5
  Scenario Outline: An error that passes is retried by its status, whatever its body
    Given the primary serves <fault> once
    When the user asks a question
    Then the primary answers

    Examples:
      | case    | fault     |
      | no-body | empty_503 |

    @on:openai-chat
    Examples:
      | case   | fault        |
      | string | string_error |

    @on:anthropic @on:openai-chat
    Examples:
      | case | fault    |
      | 408  | http_408 |
      | 504  | http_504 |

  @id:hopeless-wording @RECOVERY-2
  Scenario Outline: An error that waiting cannot cure is not resent, in its rarer forms either
    Given at most three attempts at each provider
    And the primary serves <fault> every time
    When the user asks a question
    Then the prompt does not complete

    @on:anthropic @on:openai-chat
    Examples:
      | case        | fault             |
      | billing     | quota_billing     |
      | spend-limit | quota_spend_limit |
      | 403         | http_403          |

    @on:openai-chat @on:gemini
    Examples:
      | case     | fault           |
      | no-model | model_not_found |

  # The subject may report the refusal, or give the model's words as the answer.
  @id:refusal-field @RECOVERY-2 @on:openai-chat @on:openai-responses
  Scenario: A refusal in its own field is not taken for an empty answer
    Given at most three attempts at each provider
    And the primary serves refusal_field every time
    When the user asks a question
    Then no general check fails

  @id:blank-answer @RECOVERY-6 @on:anthropic @on:openai-chat
  Scenario: An answer of white space is an empty one, and does not spoil the history
    Given the primary serves blank_answer once
    When the user asks a question
    Then no general check fails
