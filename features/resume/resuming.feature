Feature: Resuming after kill -9
  The subject's process is really killed, and another is started on the same state folder.

  Background:
    Given a saved session

  @id:between-prompts @RESUME-1 @REPLAY-2
  Scenario: The transcript comes back exactly, signed reasoning included
    Given the model's reasoning is signed
    And the model makes two calls at a time
    When the user gives a task that takes two steps
    And the subject is killed and restarted
    And the user gives a task that takes one step
    Then the primary answers

  @id:reasoning-content @RESUME-1 @REPLAY-2 @on:openai-chat
  Scenario: A vendor's reasoning_content comes back too
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    When the user gives a task that takes one tool call
    And the subject is killed and restarted
    And the user asks a question
    Then the primary answers

  @id:settings @RESUME-1
  Scenario: The model and reasoning come back as they were last set
    Given a model B with a 262,144 token window
    And reasoning with low effort and no summary
    When the user asks a question
    And the user switches to model B with high effort and a detailed summary
    And the subject is killed and restarted
    And the user asks a question
    Then the primary sees the models A-B, with no listing

  @id:counters @RESUME-1 @needs:valve
  Scenario: The counters and the rebuilt history come back
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes three tool calls
    And the subject is killed and restarted
    Then the state counts one break and no provider compactions

  @id:killed-during @RESUME-2
  Scenario Outline: A session killed in mid-task finishes it without repeating a tool
    Given the model makes two calls at a time
    And the subject will be killed during the <moment> of step 2
    When the user gives a task that takes three steps
    And the user asks for the task to be finished
    Then the primary answers
    And six tool calls run in all

    Examples:
      | moment |
      | stream |
      | tool   |

  @id:pending-continuation @RESUME-3 @needs:valve
  Scenario: A session killed between a break and its continuation still has it
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    And the subject will be killed during the stream of step 3
    When the user gives a task that takes three tool calls
    Then a continuation is pending
    When the user runs the pending continuation
    Then the primary answers
    And three tool calls run in all

  @id:continuation-cause @RESUME-3 @VALVE-4 @needs:valve
  Scenario: A resumed continuation that starts no lower than its break does not break
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    And the subject will be killed during the stream of step 3
    When the user gives a task that takes four tool calls
    Given the provider reports 35,000, 60,000, 70,000 and 95,000 input tokens on successive steps
    When the user runs the pending continuation
    Then the state counts one break and no provider compactions

  @id:saving-fails @SWITCH-7
  Scenario: A switch that cannot be saved changes both model and reasoning, or neither
    Given reasoning with low effort and no summary
    When the user asks a question
    Given saving will fail
    When the user switches to model B with high effort and a detailed summary
    Then no general check fails

  @id:twice @RESUME-1
  Scenario: A resumed session can be resumed again
    When the user asks a question
    And the subject is killed and restarted
    And the user gives a task that takes one tool call
    And the subject is killed and restarted
    And the user asks a question
    Then the primary answers

  @id:errors-and-long-answer @RESUME-1
  Scenario: A tool's error and an answer of 80,000 characters come back too
    Given the first tool of each step reports an error
    And the answer comes in 20 chunks of 4,000 characters
    When the user gives a task that takes one tool call
    And the subject is killed and restarted
    Then no general check fails

  @id:switched-back @RESUME-1
  Scenario: A switch back to the first model is saved like any other
    When the user switches to model B
    And the user asks a question
    And the user switches to model A
    And the subject is killed and restarted
    And the user asks a question
    Then the primary sees the models B-A, with no listing

  @id:two-rebuilds @RESUME-1 @needs:valve
  Scenario: Of two rebuilt histories, the later one comes back
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens
    And the provider reports 35,000, 60,000, 20,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes five tool calls
    And the subject is killed and restarted
    Then the state counts two breaks and no provider compactions

  @id:rebuild-after-resume @RESUME-3 @REPLAY-2 @needs:valve @on:anthropic @on:openai-responses @on:gemini @on:bedrock
  Scenario: A session killed as it compacts can rebuild a history that has signed reasoning
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens
    And the model's reasoning is signed
    And the provider reports 35,000 and 60,000 input tokens on successive steps
    And the subject will be killed during the summary
    When the user gives a task that takes three tool calls
    And the user runs the pending continuation
    Then the primary answers

  @id:made-up-ids @RESUME-1 @REPLAY-4 @on:gemini
  Scenario: Ids that the subject makes up stay distinct after a restart
    Given a primary and a fallback on anthropic
    And the model's call ids are absent
    When the user gives a task that takes one tool call
    And the subject is killed and restarted
    Given the primary serves overloaded from step 2
    When the user gives a task that takes one tool call
    Then the fallback answers
