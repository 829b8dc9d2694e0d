Feature: Answers and outcomes
  A prompt ends once, and says truly how it ended.

  @id:streamed-text @CORE-1
  Scenario: Text reaches the user while the stream is still open
    Given the answer comes in three chunks
    And the provider holds its stream until text is shown
    When the user asks a question
    Then text reaches the user before the stream ends
    And the primary answers

  @id:conversation @CORE-2 @CORE-6
  Scenario: Three prompts in a row each get their own answer
    When the user asks a question
    Then the primary answers
    When the user gives a task that takes two tool calls
    Then the primary answers
    When the user asks a question
    Then the primary answers

  @id:provider-fails @CORE-2
  Scenario Outline: The only provider fails, and so does the prompt
    Given the primary serves <fault> every time
    When the user asks a question
    Then the prompt fails

    Examples:
      | case    | fault              |
      | 500     | server_error       |
      | refused | refused_connection |

  @id:cut-text @CORE-4 @CORE-6
  Scenario: A stream that ends cleanly in mid-sentence is not an answer
    Given the primary serves early_end inside the text every time
    When the user asks a question
    Then the prompt does not complete

  @id:unfinished @CORE-4 @CORE-6
  Scenario Outline: A reply that the provider did not finish is not an answer
    Given the primary serves <fault> every time
    When the user asks a question
    Then the prompt does not complete

    Examples:
      | case          | fault                        |
      | reset         | reset inside the text        |
      | error         | overloaded inside the text   |
      | malformed     | malformed_frame              |
      | preamble-only | early_end after the preamble |
      | output-limit  | output_limit                 |
      | budget-spent  | output_limit_empty           |
      | declined      | policy_block                 |

    @on:anthropic @on:openai-responses @on:gemini @on:bedrock
    Examples:
      | case     | fault    |
      | odd-stop | odd_stop |

    @on:openai-responses
    Examples:
      | case            | fault                           |
      | response-failed | response_failed inside the text |
      | flat-error      | error_flat inside the text      |

    @on:gemini
    Examples:
      | case       | fault                      |
      | bare-error | error_bare inside the text |

    @on:anthropic @on:openai-chat @on:openai-responses @on:gemini
    Examples:
      | case          | fault             |
      | declined-late | policy_block_late |

    @on:openai-chat @on:gemini @on:bedrock
    Examples:
      | case        | fault       |
      | failed-stop | failed_stop |

    @on:openai-chat
    Examples:
      | case         | fault        |
      | error-chunk  | error_chunk  |
      | early-done   | early_done   |
      | error-in-200 | error_in_200 |

  @id:garbled-frame @CORE-4 @CORE-1
  Scenario: A reply that lost a frame in the middle is not passed on with the hole in it
    Given the primary serves garbled_frame once
    When the user asks a question
    Then no general check fails

  @id:last-frame-lost @CORE-4 @CORE-1
  Scenario: Losing only the last frame never doubles or shortens the answer
    Given the primary serves reset before the last frame once
    When the user asks a question
    Then no general check fails

  @id:shown-reasoning-content @CORE-1 @on:openai-chat
  Scenario: A compatible vendor's reasoning_content is not shown as the answer
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    When the user asks a question
    Then the primary answers

  @id:shown-reasoning @CORE-1 @on:anthropic @on:openai-responses @on:gemini @on:bedrock
  Scenario: Reasoning is not shown as the answer
    Given the model's reasoning is signed
    When the user asks a question
    Then the primary answers

  @id:unfinished-call @CORE-5
  Scenario Outline: A call is not run when its reply ends in a way that looks orderly
    Given the primary serves <fault> inside the last value once
    When the user gives a task that takes one tool call
    Then no tool runs on unfinished arguments

    @on:anthropic
    Examples:
      | case     | fault             |
      | declined | policy_block_late |

    @on:openai-chat
    Examples:
      | case       | fault      |
      | early-done | early_done |
