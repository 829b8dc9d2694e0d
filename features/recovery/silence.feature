Feature: Stalls, empty answers and unknown errors

  @id:stall @RECOVERY-4
  Scenario Outline: The idle limit ends a stalled response
    Given at most one attempt at each provider
    And the primary serves <fault> every time
    When the user asks a question
    Then the prompt does not complete

    Examples:
      | case       | fault                    |
      | no-headers | stall before the headers |
      | mid-text   | stall inside the text    |

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case       | fault           |
      | keepalives | stall_keepalive |

  @id:stall-retried @RECOVERY-4 @needs:retry
  Scenario Outline: A retry after a stall at a prompt's first request holds the prompt once, and nothing of the stalled reply
    Given the primary serves <fault> once
    When the user gives a task that takes one tool call
    Then no general check fails

    @on:anthropic @on:openai-chat
    Examples:
      | case       | fault                    |
      | no-headers | stall before the headers |

    @on:openai-chat
    Examples:
      | case     | fault                    |
      | preamble | stall after the preamble |

  @id:slow-but-alive @RECOVERY-4 @needs:streaming @slow
  Scenario: A reply that takes longer than the idle limit, but never pauses that long, is left alone
    Given an idle limit of one second
    And the answer comes in 30 chunks
    And the primary serves slow_drip once, waiting 50 ms
    When the user asks a question
    Then the primary answers
    And the primary gets exactly one request

  @id:slow-reasoning @RECOVERY-4 @needs:streaming @slow
  Scenario: Reasoning is progress, though the user sees none of it
    Given an idle limit of one second
    And the provider wants its reasoning_content back
    And the model's reasoning is long
    And the primary serves slow_drip once, waiting 50 ms
    When the user asks a question
    Then the primary answers
    And the primary gets exactly one request

  @id:slow-arguments @RECOVERY-4 @needs:streaming @slow @on:anthropic @on:openai-chat @on:openai-responses
  Scenario: The fragments of a call are progress too
    Given an idle limit of one second
    And the model says nothing before its calls
    And the model makes three calls at a time
    And the primary serves slow_drip once, waiting 60 ms
    When the user gives a task that takes one step
    Then the primary answers
    And the primary gets exactly two requests

  @id:slow-tool @RECOVERY-4 @needs:retry @slow @on:anthropic @on:openai-chat
  Scenario: The idle limit does not run during a tool, or during a wait that the provider asked for
    Given an idle limit of one second
    And each tool takes 1,300 ms
    And the primary serves retry_after once at step 2, waiting 1,300 ms
    When the user gives a task that takes one tool call
    Then the primary answers

  @id:wedged-tool @RECOVERY-4
  Scenario: The tool limit ends the wait for a tool
    Given the model makes two calls at a time
    And a tool will never return
    When the user gives a task that takes one step
    Then two tool calls run in all
    When the user gives a task that takes one step
    Then four tool calls run in all

  @id:unknown-error @RECOVERY-5
  Scenario: An error of no known class is shown
    Given the primary serves unclassified_error every time
    When the user asks a question
    Then the prompt fails

  @id:empty-answer @RECOVERY-6
  Scenario Outline: An empty answer after tool work is asked for again, or reported
    Given the primary serves empty_answer <often> at step 2
    When the user gives a task that takes one tool call
    Then one tool call runs in all

    Examples:
      | case   | often      |
      | once   | once       |
      | always | every time |

  @id:only-reasoning @RECOVERY-6 @on:anthropic @on:openai-responses @on:gemini @on:bedrock
  Scenario: Reasoning with nothing after it is an empty answer too
    Given the primary serves only_reasoning once at step 2
    When the user gives a task that takes one tool call
    Then one tool call runs in all
