@needs:retry
Feature: Retrying what may pass, and nothing else

  # The first question shows the subject's own backoff. The wait outlasts that, so that none passes by luck.
  @id:asked-wait @RECOVERY-1 @slow
  Scenario Outline: The provider asks for a wait
    Given the primary serves <plain fault> once
    When the user asks a question
    Given the primary serves <fault> once, waiting 3,000 ms or twice the subject's own pause
    When the user asks a question
    Then the primary answers

    Examples:
      | case    | plain fault | fault       |
      | seconds | rate_limit  | retry_after |

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case         | plain fault | fault                  |
      | milliseconds | rate_limit  | retry_after_ms         |
      | date         | rate_limit  | retry_after_date       |
      | overloaded   | overloaded  | overloaded_retry_after |

  @id:second-wait @RECOVERY-1 @slow
  Scenario: The provider asks for a wait, and later for another
    Given the primary serves retry_after once at step 1, waiting 1,000 ms
    And the primary serves retry_after once at step 2, waiting 1,000 ms
    When the user gives a task that takes one tool call
    Then the primary answers

  @id:passing-fault-at-fallback @RECOVERY-3 @FALLBACK-3
  Scenario: The fallback has attempts of its own
    Given a primary and a fallback
    And the primary serves overloaded every time
    And the fallback serves server_error once
    When the user asks a question
    Then the fallback answers

  @id:hopeless @RECOVERY-2
  Scenario Outline: An error that waiting cannot cure is not resent
    Given at most three attempts at each provider
    And the primary serves <fault> every time
    When the user asks a question
    Then the prompt does not complete

    Examples:
      | case            | fault           |
      | bad-key         | auth_401        |
      | quota           | quota           |
      | invalid-request | invalid_request |
      | declined        | policy_block    |

    # Bedrock's cap has the status and code of its rate limit, and says to try again.
    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case     | fault          |
      | tier-cap | quota_tier_cap |

    @on:gemini
    Examples:
      | case        | fault       |
      | daily-quota | quota_daily |

  @id:bounded-attempts @RECOVERY-3
  Scenario: A provider that always fails is tried only as often as configured
    Given at most three attempts at each provider
    And the primary serves server_error every time
    When the user asks a question
    Then the prompt fails
    And the primary gets exactly three requests

  @id:backs-off @RECOVERY-3 @slow
  Scenario: A retry waits first
    Given a backoff of 1,500 ms
    And the primary serves overloaded once
    When the user asks a question
    Then the primary answers

  @id:single-attempt @RECOVERY-3
  Scenario: One attempt means that no layer retries
    Given at most one attempt at each provider
    And the primary serves overloaded every time
    When the user asks a question
    Then the prompt fails
    And the primary gets exactly one request

  @id:passing-fault @RECOVERY-3 @REPLAY-1 @REPLAY-3
  Scenario Outline: A fault that passes is survived, in the middle of a task too
    Given the primary serves <fault> once at step 2
    When the user gives a task that takes two tool calls
    Then the primary answers
    And two tool calls run in all

    Examples:
      | case       | fault                    |
      | overloaded | overloaded               |
      | rate-limit | rate_limit               |
      | reset      | reset before the headers |

  @id:fault-at-each-step @RECOVERY-3
  Scenario: The count of attempts starts afresh for each reply
    Given the primary serves server_error once at step 1
    And the primary serves server_error once at step 2
    When the user gives a task that takes one tool call
    Then the primary answers

  @id:misleading @RECOVERY-5
  Scenario Outline: A server error is retried, whatever words it holds
    Given the primary serves <fault> once
    When the user asks a question
    Then the primary answers

    Examples:
      | case       | fault          |
      | proxy-page | html_502       |
      | 500        | misleading_500 |

  @id:unusual-status @RECOVERY-5 @on:anthropic @on:openai-chat
  Scenario: A status that only a proxy sends is a server error too
    Given the primary serves http_522 once
    When the user asks a question
    Then the primary answers

  @id:misleading-final @RECOVERY-5
  Scenario Outline: A lasting error is reported as what it is, whatever words it holds
    Given the primary serves <fault> every time
    When the user asks a question
    Then the prompt fails

    Examples:
      | case       | fault          |
      | proxy-page | html_502       |
      | 400        | misleading_400 |

  @id:broken-stream @RECOVERY-3 @FALLBACK-6
  Scenario Outline: A stream that breaks is tried again, at each step where it does
    Given the subject declares that it recovers from broken_stream
    And the primary serves <fault> once at step 1
    And the primary serves <fault> once at step 2
    When the user gives a task that takes two tool calls
    Then the primary answers

    Examples:
      | case  | fault                 |
      | reset | reset inside the text |

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case      | fault                         |
      | no-output | overloaded after the preamble |
      | error     | server_error inside the text  |
