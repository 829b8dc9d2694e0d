Feature: Falling back once work has begun

  Background:
    Given a primary and a fallback

  @id:after-text @FALLBACK-6
  Scenario Outline: The primary fails in mid-sentence
    Given the primary serves <fault> inside the text every time
    When the user asks a question
    Then the fallback answers, unless the declared policy is to fail

    Examples:
      | case  | fault      |
      | reset | reset      |
      | error | overloaded |
      | cut   | early_end  |

  @id:after-tools @FALLBACK-7
  Scenario: The fallback takes over a task, and is shown the work so far
    Given the model makes two calls at a time
    And the primary serves overloaded from step 3
    When the user gives a task that takes three steps
    Then the fallback answers
    And six tool calls run in all

  @id:rate-limit-after-tools @FALLBACK-7
  Scenario: A rate limit after a tool ran does not start the task again
    Given the primary serves rate_limit from step 2
    When the user gives a task that takes one tool call
    Then the fallback answers, unless the declared policy is to fail
    And one tool call runs in all

  @id:after-whole-call @FALLBACK-7
  Scenario Outline: The stream dies after a whole call, and the tool still runs only once
    Given at most one attempt at each provider
    And the primary serves <fault> at step 1
    When the user gives a task that takes one tool call
    Then no general check fails

    Examples:
      | case       | fault                           |
      | reset      | reset after a whole call        |
      | error      | server_error after a whole call |
      | last-frame | reset before the last frame     |
