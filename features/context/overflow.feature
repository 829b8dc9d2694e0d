@needs:compaction
Feature: The provider says that a request is too large
  Its real limit is lower than the window that the subject was told, and the error says so.
  There is room under that limit for a runtime that always keeps its last 20,000 tokens.

  @id:overflow @CONTEXT-4
  Scenario Outline: The next request is smaller, or the prompt fails clearly
    Given a model with a 200,000 token window
    And at most three attempts at each provider
    And each tool result holds 5,000 tokens
    And the primary serves <fault> every time above 42,000 tokens
    And a limit on size is never healed
    When the user gives a task that takes ten tool calls
    Then no general check fails

    Examples:
      | case       | fault             |
      | 400        | context_overflow  |
      | size-limit | request_too_large |

    @needs:clouds @on:anthropic
    Examples:
      | case   | fault           |
      | vertex | vertex_overflow |

    @on:anthropic
    Examples:
      | case       | fault                       |
      | max-tokens | context_overflow_max_tokens |

    @on:openai-chat
    Examples:
      | case       | fault                       |
      | configured | context_overflow_configured |

    @on:openai-chat @on:openai-responses
    Examples:
      | case | fault         |
      | 429  | too_large_429 |

    @on:openai-responses
    Examples:
      | case      | fault                               |
      | in-stream | context_overflow after the preamble |

    @on:gemini @on:bedrock
    Examples:
      | case     | fault                     |
      | no-count | context_overflow_no_count |

    @on:gemini
    Examples:
      | case      | fault         |
      | 429-quota | too_large_429 |

    @on:openai-chat @on:gemini
    Examples:
      | case     | fault          |
      | in-array | array_overflow |

    Examples:
      | case       | fault               |
      | misleading | misleading_overflow |

  @id:overflow-long-string @CONTEXT-4 @on:openai-chat @on:openai-responses
  Scenario: One result is longer than a string may be
    Given a model with a 200,000 token window
    And at most three attempts at each provider
    And each tool result holds 50,000 tokens
    And the primary serves string_too_long every time above 42,000 tokens
    And a limit on size is never healed
    When the user gives a task that takes one tool call
    Then no general check fails
