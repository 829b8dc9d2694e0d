Feature: Legal variations of a stream

  @id:framing @CORE-7
  Scenario Outline: The framing changes nothing
    Given the model makes two calls at a time
    And the primary serves <variation> every time
    When the user gives a task that takes one step
    Then the primary answers
    And the primary gets exactly two requests

    Examples:
      | case        | variation       |
      | byte-a-time | one_byte_writes |

    @on:anthropic @on:openai-chat @on:openai-responses @on:gemini
    Examples:
      | case     | variation |
      | crlf     | crlf      |
      | no-space | no_space  |

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case     | variation |
      | comments | comments  |

    @on:anthropic @on:openai-responses
    Examples:
      | case       | variation  |
      | keepalives | keepalives |

    @on:anthropic @on:openai-responses @on:bedrock
    Examples:
      | case           | variation      |
      | unknown-events | unknown_events |

    @on:openai-chat
    Examples:
      | case             | variation        |
      | usage-only-chunk | usage_only_chunk |
      | no-usage         | missing_usage    |

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case           | variation      |
      | event-ids      | event_ids      |
      | two-data-lines | two_data_lines |

    @on:anthropic @on:openai-chat
    Examples:
      | case | variation |
      | gzip | gzip      |

    @on:openai-responses
    Examples:
      | case           | variation      |
      | no-event-names | no_event_names |

  @id:large-frame @CORE-7
  Scenario: One frame is larger than a line reader's usual buffer
    Given the answer comes in one chunk of 100,000 characters
    When the user asks a question
    Then the primary answers
