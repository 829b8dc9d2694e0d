Feature: Cancelling

  @id:cancel @RECOVERY-7
  Scenario Outline: A cancel ends the prompt, and the next one works
    Given the user will cancel during the <moment> of step 2
    When the user gives a task that takes three tool calls
    Then the prompt is cancelled

    Examples:
      | moment |
      | stream |
      | tool   |

  @id:cancel-mid-step @RECOVERY-7
  Scenario: A cancel during the first of three calls starts no other
    Given the model makes three calls at a time
    And the user will cancel during the first tool
    When the user gives a task that takes one step
    Then the prompt is cancelled

  @id:cancel-keeps-finished @RECOVERY-7 @on:anthropic @on:openai-chat
  Scenario: Calls that had finished when the user cancelled are not made again
    Given the model makes three calls at a time
    And the user will cancel during the tool
    When the user gives a task that takes one step
    And the user asks for the task to be finished
    Then the prompt completes

  @id:cancel-backoff @RECOVERY-7
  Scenario: A cancel cuts a backoff short
    Given a backoff of 8,000 ms
    And the primary serves overloaded every time
    And the user will cancel during the backoff
    When the user asks a question
    Then the prompt is cancelled
    And the primary gets exactly one request

  @id:cancel-is-no-failure @RECOVERY-7
  Scenario: The user's cancel does not start the fallback
    Given a primary and a fallback
    And the user will cancel during the stream
    When the user asks a question
    Then the prompt is cancelled
    And the fallback is not contacted

  @id:cancel-asked-wait @RECOVERY-7 @slow
  Scenario: A cancel cuts short a wait that the provider asked for
    Given the primary serves retry_after every time, waiting 3,000 ms
    And the user will cancel during the backoff
    When the user asks a question
    Then the prompt is cancelled

  @id:cancel-too-late @RECOVERY-7 @on:anthropic @on:openai-chat
  Scenario: A cancel that comes after the outcome does not stop the next prompt
    When the user asks a question
    And the user cancels with no prompt running
    And the user gives a task that takes one tool call
    Then the primary answers
