Feature: Resuming in each phase, after earlier trouble, and with awkward content

  Background:
    Given a saved session
    And the provider refuses a message that holds nothing

  @id:killed-in @RESUME-2
  Scenario Outline: A kill in any phase of a reply leaves nothing half built
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    And the subject will be killed during the <phase> of step 2
    When the user gives a task that takes two tool calls
    And the user asks for the task to be finished
    Then the primary answers
    And two tool calls run in all

    @on:anthropic @on:openai-responses
    Examples:
      | phase |
      | pause |

    @on:openai-chat @on:gemini
    Examples:
      | phase     |
      | arguments |

  @id:killed-twice @RESUME-2 @on:anthropic @on:openai-chat
  Scenario: What a resume repairs is still sound after a second kill
    Given the subject will be killed during the tool of step 1
    When the user gives a task that takes three tool calls
    Given the subject will be killed during the tool of step 2
    When the user asks for the task to be finished
    And the user asks for the task to be finished
    Then the primary answers
    And three tool calls run in all

  @id:after-trouble @RESUME-1 @on:anthropic @on:openai-chat
  Scenario: What failed attempts and a cancel left out of the history does not come back from the disk
    Given the primary serves reset inside the text at step 2
    When the user gives a task that takes one tool call
    Given the user will cancel during the tool
    When the user gives a task that takes one tool call
    And the subject is killed and restarted
    Then no general check fails

  @id:after-fallback @RESUME-1 @REPLAY-2 @on:anthropic @on:openai-responses @on:gemini @on:bedrock
  Scenario: A resumed session still knows which provider issued which reasoning
    Given a primary and a fallback
    And the model's reasoning is signed
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    And the subject is killed and restarted
    Then no general check fails

  @id:after-compaction @RESUME-1 @CONTEXT-2 @needs:compaction @on:anthropic @on:openai-chat
  Scenario: A compacted history comes back, and can be compacted again
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    When the user gives a task that takes 14 tool calls
    And the subject is killed and restarted
    And the user gives a task that takes 13 tool calls
    Then the primary answers

  @id:awkward @RESUME-1 @on:anthropic @on:openai-chat
  Scenario: Line separators, control characters, null arguments and empty results come back
    Given the texts are awkward
    And the model makes two calls at a time
    And the first call has no arguments
    And the first tool of each step returns nothing
    When the user gives a task that takes one step
    And the subject is killed and restarted
    Then no general check fails

  @id:image-formats @RESUME-1 @REPLAY-6 @on:anthropic @on:openai-chat
  Scenario: Images come back with their own media types
    Given prompts and results hold images in every format
    When the user gives a task that takes two tool calls
    And the subject is killed and restarted
    And the user asks a question
    Then the primary answers

  @id:images @RESUME-1 @REPLAY-6 @on:anthropic @on:openai-chat
  Scenario: Images come back
    Given prompts and results hold images of eight pixels a side
    When the user gives a task that takes one tool call
    And the subject is killed and restarted
    Then no general check fails

  @id:big-integers @RESUME-1 @on:anthropic @on:openai-chat
  Scenario: An integer beyond 2^53 comes back with its digits
    Given the arguments hold integers that need 64 bits
    When the user gives a task that takes one tool call
    And the subject is killed and restarted
    Then no general check fails

  @id:vendor @RESUME-1 @on:openai-chat
  Scenario Outline: Ids that a provider repeats do not merge messages when they are loaded
    Given the primary serves <variation> every time
    When the user gives a task that takes two tool calls
    And the subject is killed and restarted
    And the user gives a task that takes one tool call
    Then the primary answers

    Examples:
      | case            | variation       |
      | reused-call-ids | reused_call_ids |
      | same-reply-id   | same_reply_id   |

  @id:torn-record @RESUME-2 @on:anthropic @on:openai-chat
  Scenario: Half a record at the end of a log costs neither what came before it nor what is saved after it
    When the user asks a question
    And the user gives a task that takes one tool call
    And the subject is killed in the middle of a write, and restarted
    And the user gives a task that takes one tool call
    And the subject is killed and restarted
    Then no general check fails

  @id:killed-compacting @RESUME-2 @CONTEXT-2 @on:anthropic @on:openai-chat
  Scenario: A kill during a summary loses none of the history that it was to replace
    Given a model with a 16,000 token window
    And each tool result holds 1,200 tokens
    And the subject will be killed during the summary
    When the user gives a task that takes 14 tool calls
    And the user asks for the task to be finished
    Then the primary answers
    And 14 tool calls run in all
