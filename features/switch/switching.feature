@needs:switch
Feature: Changing the model between prompts

  Background:
    Given a model with a 32,768 token window
    And a model B with a 262,144 token window

  @id:model-only @SWITCH-1
  Scenario: The next prompt goes to the new model, with the whole transcript
    When the user gives a task that takes one tool call
    And the user switches to model B
    And the user asks a question
    Then the primary sees the models A-A-B, with no listing
    And one tool call runs in all

  @id:model-and-reasoning @SWITCH-1 @SWITCH-3 @needs:state
  Scenario: Model and reasoning change at once, and the session stays the same one
    Given reasoning with low effort and no summary
    When the user gives a task that takes one tool call
    And the user switches to model B with high effort and a detailed summary
    Then the switch is taken
    When the user asks a question
    Then the primary sees the models A-A-B, with no listing
    And one tool call runs in all

  @id:no-traffic @SWITCH-2
  Scenario: Opening and switching contact no one
    When the session opens
    And the user switches to model B
    Then the switch is taken
    And the providers see no traffic

  @id:options-stay @SWITCH-4
  Scenario Outline: Every other option stays on the wire
    Given reasoning with low effort and no summary
    And every <kind> option is set
    When the user gives a task that takes two tool calls
    And the user switches to model B with high effort and a detailed summary
    And the user gives a task that takes one tool call
    And the user switches to medium effort and a concise summary
    And the user asks a question
    Then the primary sees the models A-A-A-B-B-B, with no listing

    Examples:
      | kind     |
      | provider |
      | session  |

  @id:short-forms @SWITCH-5 @needs:state
  Scenario: The short forms work before the first prompt, and lose only the window and the summary
    Given reasoning with low effort and a detailed summary
    And every provider option is set
    When the user switches to model B by its id alone
    And the user switches to high effort alone
    And the user gives a task that takes one tool call
    Then the primary sees the models B-B, with no listing

  @id:look-alike-provider @SWITCH-6 @needs:state
  Scenario: A model of a look-alike provider is refused, and nothing changes
    Given reasoning with low effort and no summary
    When the user gives a task that takes one tool call
    And the user switches to a look-alike provider's model, with high effort
    Then the switch is refused
    When the user asks a question
    Then the primary sees the models A-A-A, with no listing

  @id:during-a-prompt @SWITCH-7
  Scenario: A switch during a prompt is refused
    Given the user will ask for a switch during the tool
    When the user gives a task that takes one tool call
    Then the switch is refused
    And the primary sees the models A-A, with no listing

  @id:half-valid @SWITCH-7
  Scenario: A switch with one bad half changes both or neither
    Given reasoning with low effort and no summary
    When the user asks a question
    And the user switches to model B with an effort that does not exist
    Then no general check fails

  @id:there-and-back @SWITCH-1 @REPLAY-1 @REPLAY-2
  Scenario: The transcript survives a switch to another model and back
    Given the model's reasoning is signed
    When the user gives a task that takes one tool call
    And the user switches to model B
    And the user gives a task that takes one tool call
    And the user switches to model A
    And the user gives a task that takes one tool call
    Then the primary sees the models A-A-B-B-A-A, with no listing

  @id:fallback-after-switch @SWITCH-1
  Scenario: A switch leaves the fallback's model alone
    Given a primary and a fallback on the same dialect
    When the user switches to model B
    Given the primary serves overloaded every time
    When the user asks a question
    Then the fallback answers

  @id:turn-state-at-fallback @SWITCH-4
  Scenario: One provider's turn state is not sent to the next
    Given a primary and a fallback
    And every session option is set
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    Then the fallback answers

  @id:effort-at-fallback @SWITCH-3 @needs:options
  Scenario: A fallback is not sent the effort that a switch replaced
    Given a primary and a fallback on the same dialect
    And reasoning with low effort and no summary
    When the user switches to high effort and no summary
    Given the primary serves overloaded every time
    When the user asks a question
    Then the fallback answers
