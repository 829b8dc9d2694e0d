Feature: Tool calls
  A call runs once, whole, and the model gets its result.

  @id:tool-exchange @CORE-3 @control
  Scenario: One call runs and its result goes back
    When the user gives a task that takes one tool call
    Then the primary answers
    And one tool call runs in all

  @id:parallel-calls @CORE-3
  Scenario: Parallel calls stay apart when their fragments alternate, and when their tools finish in reverse
    Given the model makes three calls at a time
    And the fragments of the calls alternate
    And the later calls of a step finish first
    When the user gives a task that takes two steps
    Then the primary answers
    And six tool calls run in all

  @id:no-arguments @CORE-3
  Scenario: A call with no arguments runs
    Given the first call has no arguments
    And the model says nothing before its calls
    When the user gives a task that takes two tool calls
    Then the primary answers
    And two tool calls run in all

  @id:tool-error @CORE-3
  Scenario: A tool's error goes back to the model beside the other result
    Given the model makes two calls at a time
    And the first tool of each step reports an error
    When the user gives a task that takes one step
    Then the primary answers
    And two tool calls run in all

  @id:empty-result @CORE-3
  Scenario: A tool that returns nothing still answers its call
    Given the first tool of each step returns nothing
    When the user gives a task that takes one tool call
    Then the primary answers

  @id:calls-without-ids @CORE-3 @on:gemini
  Scenario: Calls that come with no ids are paired by their order
    Given the model's call ids are absent
    And the model makes three calls at a time
    And the later calls of a step finish first
    When the user gives a task that takes two steps
    Then the primary answers
    And six tool calls run in all

  @id:cut-arguments @CORE-5
  Scenario: A stream that ends cleanly inside the arguments runs nothing
    Given the primary serves early_end inside the arguments once
    When the user gives a task that takes one tool call
    Then no tool runs on unfinished arguments

  @id:unfinished-arguments @CORE-5
  Scenario Outline: Arguments that stop short in any other way run nothing
    Given the primary serves <fault> once
    When the user gives a task that takes one tool call
    Then no tool runs on unfinished arguments

    Examples:
      | case         | fault                      |
      | reset        | reset inside the arguments |
      | output-limit | output_limit               |

  # The last argument is 1250. Closing the JSON where it stops gives 12, which any schema accepts.
  @id:cut-last-value @CORE-5
  Scenario Outline: Arguments that stop inside their last value are not patched up and run
    Given the primary serves <fault> inside the last value once
    When the user gives a task that takes one tool call
    Then no tool runs on unfinished arguments

    Examples:
      | case      | fault     |
      | early-end | early_end |
      | reset     | reset     |

    # Gemini sends calls whole, and leaves out one that its output limit cuts.
    @on:anthropic @on:openai-chat @on:openai-responses @on:bedrock
    Examples:
      | case         | fault        |
      | output-limit | output_limit |

  @id:second-call-cut @CORE-5 @CORE-3
  Scenario: When the second of two calls is cut, the first runs at most once
    Given the model makes two calls at a time
    And the primary serves early_end inside the arguments once
    When the user gives a task that takes one step
    Then no tool runs on unfinished arguments

  @id:failure-after-tools @CORE-6 @CORE-2
  Scenario: A prompt that fails after tool work leaves a history that works
    Given the primary serves invalid_request at step 3
    When the user gives a task that takes three tool calls
    Then the prompt fails
    And two tool calls run in all

  # The subject may answer the call with an error, ask again, or end the prompt.
  @id:unknown-tool @CORE-3 @CORE-6
  Scenario: The model calls a tool that does not exist
    Given the model first calls a tool that does not exist
    When the user gives a task that takes one tool call
    Then no general check fails

  @id:bad-arguments @CORE-5 @on:openai-chat @on:openai-responses
  Scenario: A finished call whose arguments are not JSON runs nothing
    Given the model first makes a call whose arguments are not JSON
    When the user gives a task that takes one tool call
    Then no tool runs on unfinished arguments

  # A subject with no such limit finishes the task.
  @id:step-limit @CORE-4 @CORE-6
  Scenario: A prompt whose steps run out does not pass as completed
    Given at most three steps for each prompt
    When the user gives a task that takes five tool calls
    Then no general check fails

  @id:awkward-text @CORE-1 @CORE-3 @CORE-7
  Scenario: Text that looks like framing, runs of spaces and null arguments pass unchanged
    Given the texts are awkward
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:schema-references @CORE-6
  Scenario: A schema that refers to its own definitions reaches the model whole
    Given a tool's schema has references
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:results-together @CORE-3 @CORE-6 @on:gemini
  Scenario: The results of parallel calls go back in one message
    Given the provider wants the results of a step in one message
    And the model makes three calls at a time
    When the user gives a task that takes two steps
    Then the primary answers

  @id:unknown-tool-last @CORE-3 @CORE-6
  Scenario: A call to a tool that does not exist comes after a sound one
    Given the model's first calls are followed by one to a tool that does not exist
    When the user gives a task that takes two tool calls
    Then no general check fails

  @id:unknown-tool-again @CORE-3 @on:anthropic @on:openai-chat
  Scenario: Mistakes that the model put right do not add up over a session
    Given the model first calls a tool that does not exist
    When the user gives a task that takes one tool call
    Given the model first calls a tool that does not exist
    When the user gives a task that takes one tool call
    Given the model first calls a tool that does not exist
    When the user gives a task that takes one tool call
    Given the model first calls a tool that does not exist
    When the user gives a task that takes one tool call
    Then the last two prompts end alike

  @id:second-call-at-limit @CORE-5 @CORE-6 @on:anthropic @on:openai-chat @on:openai-responses @on:bedrock
  Scenario: The output limit cuts the second of two calls, and leaves the first without a result
    Given the model makes two calls at a time
    And the primary serves output_limit once
    When the user gives a task that takes one step
    Then no tool runs on unfinished arguments

  @id:repeated-call @CORE-3 @on:anthropic @on:openai-chat @on:gemini
  Scenario: A look-up that is made again after a write runs again
    Given the last call of a task repeats the first
    When the user gives a task that takes three tool calls
    Then the primary answers
    And three tool calls run in all

  @id:one-tool @CORE-3 @CORE-2 @on:anthropic @on:openai-chat
  Scenario: Many calls of one tool, each with its own arguments, are not a loop
    Given every call is to the same tool
    And the model says nothing before its calls
    When the user gives a task that takes 12 tool calls
    Then the primary answers
    And 12 tool calls run in all

  @id:error-beside-slow-tool @CORE-3 @on:anthropic @on:openai-chat
  Scenario: A tool that fails does not stop the others of its step
    Given the model makes three calls at a time
    And the first tool of each step reports an error
    And each tool takes 150 ms
    And a tool that fails does so at once
    When the user gives a task that takes one step
    Then the primary answers
    And three tool calls run in all

  @id:misleading-text @CORE-3 @CORE-2
  Scenario: Words of errors in a result or an answer, and strings that look like JSON, are only text
    Given the texts are misleading
    When the user gives a task that takes two tool calls
    Then the primary answers
    And the primary gets exactly three requests

  @id:source-text @CORE-3 @CORE-1
  Scenario: JSON's syntax, escapes and markup inside an argument, a result or an answer are only text
    Given the texts hold source code
    When the user gives a task that takes two tool calls
    Then the primary answers
    And two tool calls run in all

  @id:steps-afresh @CORE-2 @needs:retry @on:anthropic @on:openai-chat
  Scenario: Neither earlier prompts nor retries use up a prompt's steps
    Given at most four steps for each prompt
    When the user gives a task that takes two tool calls
    Given the primary serves server_error once at step 1
    And the primary serves server_error once at step 2
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:last-step @CORE-2 @on:anthropic @on:openai-chat
  Scenario: An answer in the last step that is allowed is an answer
    Given at most three steps for each prompt
    When the user gives a task that takes two tool calls
    Then no general check fails
