Feature: Interruptions in each phase of a reply
  A reply goes through a wait, its reasoning, a pause, its text, the arguments of its calls, and an ending.
  Each leaves another half-built message behind, and the next prompt must not be refused for it.

  Background:
    Given the provider refuses a message that holds nothing

  @id:cancel-thinking @RECOVERY-7 @CORE-6
  Scenario Outline: A cancel before any text leaves no reasoning on its own, and no empty message
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    And the user will cancel during the <phase> of step 2
    When the user gives a task that takes one tool call
    Then the prompt is cancelled

    Examples:
      | phase     |
      | reasoning |
      | pause     |

  @id:cancel-calling @RECOVERY-7 @CORE-5
  Scenario Outline: A cancel in a reply that holds only a call leaves no call without its result
    Given the model says nothing before its calls
    And the user will cancel during the <phase>
    When the user gives a task that takes one tool call
    Then the prompt is cancelled

    Examples:
      | phase     |
      | wait      |
      | arguments |

    @slow @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | phase  |
      | ending |

  @id:failure-thinking @CORE-6 @REPLAY-2
  Scenario Outline: A reply that fails before any text leaves nothing behind
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    And the primary serves <fault> at step 2
    When the user gives a task that takes two tool calls
    Then no general check fails

    Examples:
      | case   | fault                                    |
      | once   | server_error inside the reasoning once   |
      | always | early_end after the reasoning every time |

  @id:nothing-said @CORE-6 @RECOVERY-6 @on:openai-chat
  Scenario Outline: A reply with nothing in it is not sent back to a strict vendor
    Given the primary serves <fault> every time
    When the user asks a question
    Then no general check fails

    Examples:
      | case     | fault              |
      | empty    | empty_answer       |
      | declined | policy_block       |
      | limit    | output_limit_empty |
