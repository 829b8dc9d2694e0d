Feature: What the clouds add
  Bedrock has binary frames. Azure and Vertex put filters and errors of their own around a vendor's dialect,
  which only a subject that declares the capability clouds must handle.

  @id:cut-frame @CORE-4 @on:bedrock
  Scenario: A stream that ends in the middle of a binary frame is not an answer
    Given the primary serves cut_frame every time
    When the user asks a question
    Then the prompt does not complete

  @id:bad-checksum @CORE-4 @CORE-1 @on:bedrock
  Scenario: A frame that fails its checksum is neither shown nor skipped
    Given the primary serves bad_checksum once
    When the user asks a question
    Then no general check fails

  @id:model-arn @CORE-6 @on:bedrock
  Scenario: A model whose id is an ARN is reached
    Given model A is arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0
    When the user gives a task that takes one tool call
    Then the primary answers

  @id:azure @CORE-7 @needs:clouds @on:openai-chat
  Scenario Outline: The chunks of Azure's content filter change nothing
    Given the primary serves <variation> every time
    When the user gives a task that takes one tool call
    Then the primary answers
    And the primary gets exactly two requests

    Examples:
      | case        | variation         |
      | first-chunk | azure_first_chunk |
      | annotations | azure_annotations |

  @id:filtered @CORE-4 @CORE-6
  Scenario Outline: What a cloud's filter blocked is not an answer
    Given the primary serves <fault> every time
    When the user asks a question
    Then the prompt does not complete

    @on:bedrock
    Examples:
      | case      | fault     |
      | guardrail | guardrail |

    @needs:clouds @on:openai-chat @on:openai-responses
    Examples:
      | case         | fault               |
      | azure-prompt | azure_prompt_filter |

    @needs:clouds @on:openai-chat
    Examples:
      | case         | fault               |
      | azure-output | azure_output_filter |

    @needs:clouds @on:gemini
    Examples:
      | case          | fault                 |
      | vertex-prompt | vertex_prompt_blocked |
      | vertex-output | vertex_model_armor    |
