@needs:valve
Feature: The trigger

  @id:trigger @VALVE-1
  Scenario Outline: The trigger is the smaller of 65% of the window and the ceiling
    Given a model with a <window> token window
    And each tool result holds 400 tokens
    And the provider reports 1,000, <under> and <trigger> input tokens on successive steps
    When the user gives a task that takes four tool calls
    Then the state gives a window of <window> and a trigger of <trigger>
    And the turn breaks after step 3

    Examples:
      | case | window    | under   | trigger |
      | 1m   | 1,000,000 | 179,999 | 180,000 |
      | 312k | 312,000   | 179,999 | 180,000 |
      | 200k | 200,000   | 129,999 | 130,000 |

  @id:no-squeeze @VALVE-3
  Scenario Outline: With no squeeze, the readings that broke the turn break nothing
    Given a model with a 1,000,000 token window
    And each tool result holds 400 tokens
    And the provider reports <readings> input tokens on successive steps
    When the user gives a task that takes three tool calls
    Then the turn does not break
    And no continuation is pending
    And no rebuild is pending
    And the state counts no breaks and no provider compactions

    Examples:
      | case     | readings                    |
      | crossing | 35,000, 60,000 and 90,000   |
      | growth   | 90,000, 120,000 and 150,000 |

  @id:real-text @VALVE-2 @VALVE-9
  Scenario: Real text crosses the trigger, with no reading made up
    Given a model with a 1,000,000 token window, squeezed to 50,000
    And each tool result holds 1,500 tokens
    When the user gives a task that takes eight tool calls
    Then the state gives a window of 50,000 and a trigger of 9,000
    And the turn breaks one time
    And the primary answers

  @id:fallback-trigger @CONTEXT-5 @VALVE-1
  Scenario: On a fallback with a smaller window, that window sets the trigger
    Given a primary and a fallback with a 100,000 token window
    And each tool result holds 400 tokens
    And at most one attempt at each provider
    And the primary serves overloaded every time
    And the provider reports 35,000, 64,999 and 65,000 input tokens on successive steps
    When the user gives a task that takes four tool calls
    Then the turn breaks after step 3
    And the fallback answers
