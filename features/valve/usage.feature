@needs:valve
Feature: Usage in other places

  Background:
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens

  @id:usage-shape @VALVE-8 @CORE-7
  Scenario Outline: A reading is found wherever the stream has it
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    And nearly all of that input is cached
    And the primary serves <variation> every time
    When the user gives a task that takes three tool calls
    Then the turn breaks after step 2

    @on:anthropic
    Examples:
      | case              | variation         |
      | output-usage-only | output_usage_only |
      | late-usage        | late_usage        |
      | null-usage        | null_usage        |

    @on:openai-chat
    Examples:
      | case           | variation      |
      | trailing-chunk | trailing_chunk |
      | running-usage  | running_usage  |
      | stop-twice     | stop_twice     |

    @on:gemini
    Examples:
      | case          | variation     |
      | sparse-chunks | sparse_chunks |
