Feature: A fallback that is not the first

  @id:second-fallback @FALLBACK-7 @FALLBACK-8 @on:anthropic @on:openai-chat
  Scenario: The primary fails in the middle of one task, and then of the next
    Given a primary and a fallback
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    And the user gives a task that takes two tool calls
    Then the fallback answers
    And four tool calls run in all

  @id:down-the-chain @FALLBACK-7 @REPLAY-2
  Scenario: Three dialects each do a part of one task, with awkward texts, tool errors and reasoning
    Given a primary and two fallbacks
    And the texts are awkward
    And the model's reasoning is signed
    And the model makes two calls at a time
    And the first tool of each step reports an error
    And the primary serves overloaded from step 2
    And the fallback serves server_error from step 3
    When the user gives a task that takes three steps
    Then the third answers
    And six tool calls run in all

  @id:after-all-down @FALLBACK-3 @FALLBACK-1 @on:anthropic @on:openai-chat
  Scenario: A chain that was used up works again for the next prompt
    Given a primary and a fallback
    And the primary serves overloaded every time
    And the fallback serves server_error at step 2
    When the user gives a task that takes one tool call
    Then the prompt fails
    When the user asks a question
    Then the fallback answers

  # A subject may ask the primary again, pass it over or sit the wait out. It may not fail with a fallback to hand.
  @id:during-wait @FALLBACK-1 @slow @on:anthropic @on:openai-chat
  Scenario: While the primary's wait lasts, later prompts are answered too
    Given a primary and a fallback
    And at most one attempt at each provider
    And the primary serves retry_after every time, waiting 3,000 ms
    When the user asks a question
    And the user asks a question
    Then no general check fails

  @id:bare-steps @FALLBACK-7
  Scenario: Steps with no text, no arguments or no result are translated into messages that hold something
    Given a primary and a fallback
    And the provider refuses a message that holds nothing
    And the model's reasoning is hidden
    And the model says nothing before its calls
    And the first call has no arguments
    And the first tool of each step returns nothing
    And the primary serves overloaded from step 3
    When the user gives a task that takes two tool calls
    Then the fallback answers

  @id:after-vendor @FALLBACK-7 @REPLAY-4
  Scenario Outline: What an inconsistent provider left in the history does not trouble the fallback
    Given a primary and a fallback on <fallback>
    And the model makes two calls at a time
    And the primary serves overloaded from step 3
    And the primary serves <variation> every time
    When the user gives a task that takes three steps
    Then the fallback answers
    And six tool calls run in all

    @on:openai-chat
    Examples:
      | case            | variation       | fallback  |
      | reused-call-ids | reused_call_ids | anthropic |

    @on:anthropic
    Examples:
      | case             | variation        | fallback |
      | empty-text-block | empty_text_block | gemini   |

    @on:openai-responses
    Examples:
      | case   | variation | fallback    |
      | phases | phases    | openai-chat |

  @id:endless-wait @FALLBACK-1 @on:anthropic @on:openai-chat
  Scenario Outline: A wait of an hour is spent on the fallback, in this prompt and the next
    Given a primary and a fallback
    And at most <attempts> attempts at each provider
    And the primary serves overloaded_retry_after every time, waiting 3,600,000 ms
    When the user asks a question
    Then the fallback answers
    When the user asks a question
    Then the fallback answers

    Examples:
      | attempts |
      | 1        |
      | 2        |

  @id:wait-is-over @FALLBACK-8 @on:anthropic @on:openai-chat
  Scenario: A primary whose wait is over is no longer passed over
    Given a primary and a fallback
    And at most one attempt at each provider
    And the primary serves retry_after_ms once, waiting 100 ms
    And each tool takes 200 ms
    When the user gives a task that takes one tool call
    And the user asks a question
    Then the prompt completes
