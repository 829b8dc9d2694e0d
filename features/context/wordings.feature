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
