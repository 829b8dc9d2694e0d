@needs:approval
Feature: Tool approval
  The second call of each task is to a tool that needs the user's approval.

  @id:approval @CORE-10
  Scenario Outline: The user's decision holds
    Given the user will <decision> each call that needs approval
    When the user gives a task that takes three tool calls
    Then the primary answers
    And <runs> tool calls run in all

    Examples:
      | decision | runs  |
      | approve  | three |
      | deny     | two   |
      | edit     | three |

  @id:approval-parallel @CORE-10
  Scenario: A denial holds for its own call, and the others of the step run
    Given the user will deny each call that needs approval
    And the model makes three calls at a time
    When the user gives a task that takes one step
    Then the primary answers
    And two tool calls run in all

  @id:approval-slow @CORE-10 @slow @on:anthropic @on:openai-chat
  Scenario: The wait for a person is not the tool's time
    Given the user will approve each call that needs approval
    And the user takes longer to decide than the tool limit
    When the user gives a task that takes two tool calls
    Then two tool calls run in all

  @id:approval-retry @CORE-10 @needs:retry
  Scenario: An approved call runs once though the request with its result is retried
    Given the user will edit each call that needs approval
    And the primary serves server_error once at step 3
    When the user gives a task that takes two tool calls
    Then two tool calls run in all

  @id:approval-fallback @CORE-10
  Scenario Outline: The decision holds on the fallback, and across the move to it
    Given a primary and a fallback
    And the user will <decision> each call that needs approval
    And the primary serves overloaded from step 3
    When the user gives a task that takes four tool calls
    Then the fallback answers
    And <runs> tool calls run in all

    Examples:
      | decision | runs |
      | deny     | two  |
      | edit     | four |

  @id:approval-cancel @CORE-10 @RECOVERY-7
  Scenario: An approval that comes after a cancel runs nothing
    Given the user will approve each call that needs approval
    And the user will cancel during the approval
    When the user gives a task that takes two tool calls
    Then the prompt is cancelled
    And one tool call runs in all

  @id:approval-kill @CORE-10
  Scenario Outline: A kill neither stands for an approval nor spends one twice
    Given the user will edit each call that needs approval
    And the subject will be killed during the <moment> of step 2
    When the user gives a task that takes two tool calls
    And the user asks for the task to be finished
    Then the prompt completes

    Examples:
      | moment   |
      | approval |
      | tool     |

  @id:approval-mixed @CORE-10 @on:anthropic @on:openai-chat @on:gemini
  Scenario: Each of several calls in a step gets its own decision
    Given the user will deny, approve and edit calls in turn
    And the model makes six calls at a time
    When the user gives a task that takes two steps
    Then the primary answers
    And ten tool calls run in all

  @id:approval-reused-ids @CORE-10 @on:openai-chat
  Scenario: A decision does not pass to a later call that has the same id
    Given the user will deny, approve and edit calls in turn
    And the primary serves reused_call_ids every time
    When the user gives a task that takes eight tool calls
    Then six tool calls run in all

  @id:approval-after-switch @CORE-10 @on:anthropic @on:openai-chat
  Scenario: A switch does not lift the need for approval
    Given the user will deny, approve and edit calls in turn
    When the user gives a task that takes four tool calls
    And the user switches to model B
    And the user gives a task that takes four tool calls
    Then six tool calls run in all
