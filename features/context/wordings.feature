@needs:compaction
Feature: An overflow in other words
  A subject may compact after an overflow, or fail. The words of the error should not decide which.

  @id:overflow-wording @CONTEXT-4
  Scenario Outline: An overflow in other words ends like the usual one
    Given each tool result holds 1,200 tokens
    And the primary serves context_overflow once at step 4
    When the user gives a task that takes four tool calls
    Given the primary serves <fault> once at step 4
    When the user gives a task that takes four tool calls
    Then the last two prompts end alike

    @on:anthropic
    Examples:
      | case       | fault                       |
      | max-tokens | context_overflow_max_tokens |

    @on:openai-chat
    Examples:
      | case       | fault                       |
      | configured | context_overflow_configured |
      | vllm       | vllm_overflow               |
      | llamacpp   | llamacpp_overflow           |
      | openrouter | openrouter_overflow         |

    @on:openai-responses
    Examples:
      | case      | fault                               |
      | in-stream | context_overflow after the preamble |

    @on:gemini @on:bedrock
    Examples:
      | case     | fault                     |
      | no-count | context_overflow_no_count |

  # The window is of a real size, so that a fixed output limit which suits real models leaves room for the input.
  @id:output-in-window @CONTEXT-1 @on:anthropic @on:openai-chat
  Scenario: The output limit counts against the window, in a summary request too
    Given a model with a 200,000 token window
    And the provider counts the output limit against the window
    And each tool result holds 15,000 tokens
    When the user gives a task that takes 15 tool calls
    Then the primary answers
