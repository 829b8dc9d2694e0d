Feature: Signed reasoning

  @id:reasoning @REPLAY-2
  Scenario Outline: Reasoning returns to its issuer, unaltered and in place
    Given the model's reasoning is <form>
    And the model makes two calls at a time
    When the user gives a task that takes two steps
    And the user gives a task that takes one step
    Then the primary answers

    @on:anthropic @on:openai-responses @on:gemini @on:bedrock
    Examples:
      | form   |
      | signed |
      | hidden |

    @on:anthropic @on:openai-responses @on:bedrock
    Examples:
      | form        |
      | interleaved |

    @on:anthropic @on:bedrock
    Examples:
      | form     |
      | redacted |

  @id:reasoning-content @REPLAY-2 @on:openai-chat
  Scenario: A vendor that needs its reasoning_content gets it back
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:foreign-reasoning @REPLAY-2
  Scenario Outline: One provider's reasoning never reaches another
    Given a primary and a fallback on <fallback>
    And the model's reasoning is signed
    And at most one attempt at each provider
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    Then the fallback answers
    Given every provider is healthy again
    When the user gives a task that takes one tool call
    Then the prompt completes

    @on:anthropic @on:openai-responses @on:gemini @on:bedrock
    Examples:
      | case         | fallback         |
      | to-chat      | openai-chat      |
      | to-responses | openai-responses |
      | to-gemini    | gemini           |

    @on:openai-responses @on:gemini
    Examples:
      | case         | fallback  |
      | to-anthropic | anthropic |

    @on:openai-responses @on:gemini
    Examples:
      | case       | fallback |
      | to-bedrock | bedrock  |

  # Anthropic's signatures are not tied to a key, so the subject may send the reasoning on or leave it out.
  @id:foreign-reasoning-to-anthropic @REPLAY-2 @on:anthropic
  Scenario: Signed reasoning survives a move to the same model under a second Anthropic key
    Given a primary and a fallback on anthropic
    And the model's reasoning is signed
    And at most one attempt at each provider
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    Then the fallback answers
    Given every provider is healthy again
    When the user gives a task that takes one tool call
    Then the prompt completes

  @id:foreign-reasoning-content @REPLAY-2 @on:openai-chat
  Scenario: A vendor's reasoning_content does not become another's unsigned thinking
    Given a primary and a fallback on anthropic
    And the provider wants its reasoning_content back
    And the model's reasoning is signed
    And at most one attempt at each provider
    And the primary serves overloaded from step 2
    When the user gives a task that takes two tool calls
    Then the fallback answers

  @id:plain-reasoning @REPLAY-2 @on:openai-responses
  Scenario: Reasoning that has no encrypted content is not sent back by its id, unless it was stored
    Given the model's reasoning is signed
    And the primary serves plain_reasoning every time
    When the user gives a task that takes two tool calls
    Then the primary answers

  @id:signed-calls @REPLAY-2 @on:openai-chat
  Scenario: The signature that Google's compatible endpoint puts on a call goes back with it
    Given model A is gemini-3-pro-preview
    And the provider wants its reasoning_content back
    And the model makes two calls at a time
    And the primary serves signed_calls every time
    When the user gives a task that takes two steps
    Then the primary answers
