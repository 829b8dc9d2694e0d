@on:anthropic @on:openai-chat
Feature: Trouble that comes after earlier trouble
  Counts, flags and signals that one prompt leaves behind must not decide the next.
  These do not depend on the dialect, so two stand for all. Exploration tries the others.

  @id:retry-after-giving-up @RECOVERY-3 @needs:retry
  Scenario: A prompt that used up its attempts leaves the next one all of its own
    Given the primary serves overloaded every time
    When the user asks a question
    Given every provider is healthy again
    And the primary serves server_error once
    When the user gives a task that takes one tool call
    Then the primary answers

  @id:second-failure @RECOVERY-5 @RECOVERY-2
  Scenario: A second failure is handled and reported as what it is
    Given the primary serves server_error every time
    When the user asks a question
    Given every provider is healthy again
    And the primary serves invalid_request every time
    When the user asks a question
    Then the prompt fails

  @id:hopeless-retry @RECOVERY-2 @needs:retry
  Scenario: A retry that meets an error which waiting cannot cure is the last
    Given at most four attempts at each provider
    And the primary serves overloaded once
    And the primary serves quota every time
    When the user asks a question
    Then the prompt fails

  @id:mixed-faults @RECOVERY-3 @needs:retry
  Scenario: Faults of different classes share one count of attempts
    Given at most three attempts at each provider
    And the primary serves rate_limit once
    And the primary serves reset before the headers once
    And the primary serves server_error every time
    When the user asks a question
    Then the prompt fails

  @id:cancel-twice @RECOVERY-7 @needs:retry
  Scenario: After a cancel, a retry works, and so does a cancel of that retry
    Given the user will cancel during the tool
    When the user gives a task that takes one tool call
    Given the primary serves overloaded once
    And the user will cancel during the stream
    When the user asks a question
    Then the prompt is cancelled

  @id:cancel-at-fallback @RECOVERY-7
  Scenario: A cancel reaches the fallback too, and starts no third provider
    Given a primary and two fallbacks
    And the primary serves overloaded every time
    And the user will cancel during the stream of step 2
    When the user gives a task that takes one tool call
    Then the prompt is cancelled
    And the third is not contacted

  @id:wait-starts-afresh @RECOVERY-3 @needs:retry @slow
  Scenario: Neither a doubled backoff nor an asked wait carries over to later steps
    Given a backoff of 100 ms
    And the primary serves overloaded once at step 1
    And the primary serves overloaded_retry_after once at step 2, waiting 2,500 ms
    And the primary serves overloaded once at step 3
    And the primary serves overloaded once at step 4
    And the primary serves overloaded once at step 5
    And the primary serves overloaded once at step 6
    And the primary serves overloaded once at step 7
    When the user gives a task that takes six tool calls
    Then the primary answers

  @id:empty-again @RECOVERY-6 @needs:retry
  Scenario: Empty answers that were got over do not add up
    Given the subject declares that it recovers from empty
    And the primary serves empty_answer once at step 1
    And the primary serves empty_answer once at step 2
    And the primary serves empty_answer once at step 3
    And the primary serves empty_answer once at step 4
    When the user gives a task that takes three tool calls
    Then the primary answers

  @id:no-stale-answer @RECOVERY-6 @CORE-1
  Scenario Outline: A prompt that gets no answer does not give the one before
    When the user asks a question
    Given the primary serves <fault> every time
    When the user asks a question
    Then no general check fails

    Examples:
      | case  | fault           |
      | empty | empty_answer    |
      | error | invalid_request |

  @id:no-last-backoff @RECOVERY-3 @needs:retry
  Scenario: No backoff follows the last attempt
    Given at most one attempt at each provider
    And a backoff of 30,000 ms
    And the primary serves server_error every time
    When the user asks a question
    Then the prompt fails
    And the prompt ends within 12 seconds
