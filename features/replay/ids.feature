Feature: Call ids across providers
  Careless shortening or cleaning would make these ids collide.
  Long and punctuated ones come from other vendors and gateways that speak OpenAI's dialects.

  @id:ids @REPLAY-4
  Scenario Outline: Ids become valid for the next provider, and stay distinct and stable
    Given a primary and a fallback on <fallback>
    And the model's call ids are <form>, if the dialect has such ids
    And the model makes two calls at a time
    And at most one attempt at each provider
    And the primary serves overloaded from step 3
    When the user gives a task that takes four steps
    Then the fallback answers
    And eight tool calls run in all

    Examples:
      | case         | form | fallback    |
      | long-to-chat | long | openai-chat |

    @on:openai-chat
    Examples:
      | case              | form | fallback         |
      | long-to-responses | long | openai-responses |

    @on:openai-chat @on:gemini
    Examples:
      | case                    | form       | fallback  |
      | punctuated-to-anthropic | punctuated | anthropic |

    @on:openai-chat
    Examples:
      | case            | form | fallback |
      | long-to-bedrock | long | bedrock  |

    @on:gemini
    Examples:
      | case                | form   | fallback         |
      | absent-to-anthropic | absent | anthropic        |
      | absent-to-chat      | absent | openai-chat      |
      | absent-to-responses | absent | openai-responses |

  @id:ids-across-prompts @REPLAY-4 @on:gemini
  Scenario: Ids that the subject makes up stay distinct from one prompt to the next
    Given a primary and a fallback on anthropic
    And the model's call ids are absent
    And at most one attempt at each provider
    When the user gives a task that takes one tool call
    Given the primary serves overloaded from step 2
    When the user gives a task that takes one tool call
    Then the fallback answers
