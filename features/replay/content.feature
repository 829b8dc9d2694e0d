Feature: Images, cache markers and unusual values

  @id:images @REPLAY-6
  Scenario: The images of prompts and of parallel results stay, and their bytes are not counted as text
    Given a model with a 64,000 token window
    And prompts and results hold images of 128 pixels a side
    And the model makes two calls at a time
    When the user gives a task that takes one step
    Then the primary answers

  @id:images-at-fallback @REPLAY-6 @FALLBACK-7
  Scenario: A fallback is shown the images, in its own dialect
    Given a primary and a fallback
    And prompts and results hold images of eight pixels a side
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    Then the fallback answers

  @id:image-formats @REPLAY-6
  Scenario: A JPEG, a WebP and a PNG each keep their own media type, in prompts and in results
    Given prompts and results hold images in every format
    When the user gives a task that takes three tool calls
    And the user asks a question
    Then the primary answers

  @id:json-results @REPLAY-1 @CORE-3
  Scenario: Results that are themselves JSON, a list and an object, keep their values
    Given the tools return json
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:big-integers @REPLAY-1 @CORE-3
  Scenario: An integer beyond 2^53 keeps its digits, for the tool and for the next provider
    Given a primary and a fallback
    And the arguments hold integers that need 64 bits
    And the primary serves overloaded from step 3
    When the user gives a task that takes two tool calls
    Then the fallback answers

  @id:cache-markers @REPLAY-5 @REPLAY-3 @on:anthropic @on:bedrock
  Scenario: The last cache marker moves with the end of the request, through steps, a retry and prompts
    Given cache markers are turned on
    And the model's reasoning is signed
    And the model makes two calls at a time
    And the primary serves overloaded once at step 6
    When the user gives a task that takes five steps
    And the user gives a task that takes one step
    Then the primary answers

  @id:cache-markers-at-fallback @REPLAY-5
  Scenario Outline: Cache markers go to Anthropic, wherever it is in the chain, and to no other
    Given a primary and a fallback on <fallback>
    And cache markers are turned on
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    Then the fallback answers

    @on:anthropic
    Examples:
      | fallback    |
      | openai-chat |

    @on:openai-chat
    Examples:
      | fallback  |
      | anthropic |

  @id:cache-markers-compacted @REPLAY-5 @needs:compaction @on:anthropic
  Scenario: Cache markers outlast a compaction
    Given a model with a 16,000 token window
    And cache markers are turned on
    And each tool result holds 1,200 tokens
    When the user gives a task that takes 14 tool calls
    Then the primary answers
