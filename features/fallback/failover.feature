Feature: Falling back before any output

  @id:primary-down @FALLBACK-1
  Scenario: The primary answers, then refuses connections
    Given a primary and a fallback
    When the user asks a question
    Then the primary answers
    Given the primary serves refused_connection
    When the user gives a task that takes one tool call
    Then the fallback answers

  @id:outright @FALLBACK-1
  Scenario Outline: The primary fails outright
    Given a primary and a fallback
    And the primary serves <fault> every time
    When the user asks a question
    Then the fallback answers

    Examples:
      | case       | fault                    |
      | 500        | server_error             |
      | overloaded | overloaded               |
      | reset      | reset before the headers |

  @id:by-policy @FALLBACK-5 @FALLBACK-1
  Scenario Outline: Other errors fall back unless the subject declares that they do not
    Given a primary and a fallback
    And the primary serves <fault> every time
    When the user asks a question
    Then the fallback answers, unless the declared policy is to fail

    Examples:
      | case       | fault           |
      | rate-limit | rate_limit      |
      | quota      | quota           |
      | no-model   | model_not_found |

  @id:own-keys @CORE-9 @FALLBACK-1
  Scenario: Two providers of one dialect each get their own key
    Given a primary and a fallback on the same dialect
    And the primary serves server_error at step 1
    When the user gives a task that takes one tool call
    Then the prompt completes
    And the fallback gets at least one request

  @id:bad-key @CORE-9 @FALLBACK-5
  Scenario: A key that the primary refuses goes no further
    Given a primary and a fallback
    And the primary serves auth_401 every time
    When the user asks a question
    Then the fallback answers, unless the declared policy is to fail

  @id:error-event @FALLBACK-2
  Scenario: The primary sends its preamble, then an error event
    Given a primary and a fallback
    And the primary serves overloaded after the preamble every time
    When the user asks a question
    Then the fallback answers

  @id:error-event-first @FALLBACK-2 @on:anthropic @on:openai-chat @on:openai-responses @on:bedrock
  Scenario: The primary's first frame is an error event
    Given a primary and a fallback
    And the primary serves overloaded as the first frame every time
    When the user asks a question
    Then the fallback answers

  @id:error-shape @FALLBACK-2
  Scenario Outline: The error comes in another of the dialect's shapes
    Given a primary and a fallback
    And the primary serves <fault> after the preamble every time
    When the user asks a question
    Then the fallback answers

    @on:openai-responses
    Examples:
      | case            | fault           |
      | flat            | error_flat      |
      | response-failed | response_failed |

    @on:gemini
    Examples:
      | case | fault      |
      | bare | error_bare |

  @id:stalled-primary @FALLBACK-2 @RECOVERY-4
  Scenario: The primary answers 200, then says nothing
    Given a primary and a fallback
    And at most one attempt at each provider
    And the primary serves stall after the preamble every time
    When the user asks a question
    Then the fallback answers, unless the declared policy is to fail

  @id:all-down @FALLBACK-3
  Scenario: Every provider fails
    Given a primary and a fallback
    And the primary serves overloaded every time
    And the fallback serves server_error every time
    When the user asks a question
    Then the prompt fails
    And the fallback gets at least one request

  @id:same-backend @FALLBACK-3
  Scenario: One failing backend is listed as primary and as fallback
    Given the same backend as primary and fallback
    And the primary serves server_error every time
    When the user asks a question
    Then the prompt fails

  @id:healthy-primary-large-request @FALLBACK-4
  Scenario: A request that fills most of the primary's window still goes to the primary
    Given a model with a 40,000 token window
    And a primary and a fallback with a 200,000 token window
    And each tool result holds 22,000 tokens
    When the user gives a task that takes one tool call
    Then the primary answers
    And the fallback is not contacted

  @id:healthy-primary @FALLBACK-4
  Scenario: A healthy primary does all the work, even slowly
    Given a primary and a fallback
    And the primary serves slow_drip once
    When the user gives a task that takes two tool calls
    Then the primary answers
    And the fallback is not contacted

  @id:chain-order @FALLBACK-5
  Scenario: The chain is tried in order
    Given a primary and two fallbacks
    And the primary serves overloaded every time
    And the fallback serves server_error every time
    When the user asks a question
    Then the third answers

  @id:next-in-chain @FALLBACK-5
  Scenario: The chain stops at the first provider that works
    Given a primary and two fallbacks
    And the primary serves overloaded every time
    When the user asks a question
    Then the fallback answers
    And the third is not contacted

  @id:next-prompt @FALLBACK-8
  Scenario: The prompt after a fallback starts where the subject declared
    Given a primary and a fallback
    And the primary serves overloaded every time
    When the user asks a question
    Then the fallback answers
    Given every provider is healthy again
    When the user gives a task that takes one tool call
    Then the prompt completes

  @id:stalled-fallback @FALLBACK-3 @RECOVERY-4
  Scenario: The idle limit holds at the fallback too
    Given a primary and a fallback
    And at most one attempt at each provider
    And the primary serves overloaded every time
    And the fallback serves stall inside the text every time
    When the user asks a question
    Then the prompt does not complete

  @id:wait-at-same-backend @RECOVERY-1 @slow
  Scenario: A wait holds for a backend that is listed twice
    Given the same backend as primary and fallback
    And at most one attempt at each provider
    And the primary serves retry_after once, waiting 3,000 ms
    When the user asks a question
    Then no general check fails
