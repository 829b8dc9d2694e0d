@needs:switch
Feature: Models that differ, and switches after trouble

  @id:effort-cap @SWITCH-3
  Scenario: A model that stops at a lower effort does not lower the user's setting
    Given reasoning with high effort and no summary
    And model B takes no more than low effort
    When the user asks a question
    And the user switches to model B
    And the user asks a question
    And the user switches to model A
    And the user asks a question
    Then the primary sees the models A-B-A, with no listing

  @id:older-model @SWITCH-4 @on:gemini
  Scenario: Gemini 2.5 takes no thinking level, and Gemini 3 gets one after a switch
    Given model A is gemini-2.5-flash
    And reasoning with high effort and no summary
    When the user gives a task that takes one tool call
    And the user switches to model B
    And the user gives a task that takes one tool call
    And the user switches to model A
    Then the switch is taken

  @id:after-trouble @SWITCH-1 @SWITCH-7 @on:anthropic @on:openai-chat
  Scenario: A switch works after a prompt that failed, and after one that was cancelled
    Given the primary serves invalid_request at step 2
    When the user gives a task that takes one tool call
    And the user switches to model B
    Then the switch is taken
    Given the user will cancel during the tool
    When the user gives a task that takes one tool call
    And the user switches to model A
    Then the switch is taken

  @id:after-fallback @SWITCH-1 @on:anthropic @on:openai-chat
  Scenario: A switch after a fallback changes the primary's model
    Given a primary and a fallback on the same dialect
    And the primary serves overloaded every time
    When the user asks a question
    Given every provider is healthy again
    When the user switches to model B
    And the user gives a task that takes one tool call
    Then the prompt completes
