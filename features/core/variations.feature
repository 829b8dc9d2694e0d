Feature: The shapes that a healthy reply takes
  A reply's frames differ from model to model, and from the vendor to those who copy its API.

  @id:shape @CORE-7
  Scenario Outline: The vendor's own variations change nothing
    Given the model makes two calls at a time
    And the primary serves <variation> every time
    When the user gives a task that takes one step
    Then the primary answers
    And the primary gets exactly two requests

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case        | variation   |
      | dated-model | dated_model |

    @on:anthropic @on:bedrock
    Examples:
      | case             | variation        |
      | empty-text-block | empty_text_block |

    @on:anthropic @on:openai-responses @on:bedrock
    Examples:
      | case          | variation     |
      | several-texts | several_texts |

    @on:anthropic
    Examples:
      | case              | variation         |
      | output-usage-only | output_usage_only |

    @on:openai-chat
    Examples:
      | case           | variation      |
      | trailing-chunk | trailing_chunk |

    @on:openai-responses
    Examples:
      | case        | variation   |
      | phases      | phases      |
      | slim-ending | slim_ending |

    @on:gemini
    Examples:
      | case              | variation         |
      | lf                | lf                |
      | stop-with-content | stop_with_content |
      | calls-at-once     | calls_at_once     |

  @id:first-frame @CORE-7 @on:openai-chat
  Scenario: The first frame has the role and the first call, or the first text
    Given the model says nothing before its calls
    And the primary serves role_with_content every time
    When the user gives a task that takes one tool call
    Then the primary answers
    And the primary gets exactly two requests

  @id:reasoning-shape @CORE-7
  Scenario Outline: Reasoning comes in another shape
    Given the model's reasoning is signed
    And the primary serves <variation> every time
    When the user gives a task that takes one tool call
    Then the primary answers
    And the primary gets exactly two requests

    @on:anthropic @on:openai-responses @on:gemini @on:bedrock
    Examples:
      | case        | variation   |
      | tiny-chunks | tiny_chunks |

    @on:anthropic
    Examples:
      | case             | variation        |
      | blank-text-first | blank_text_first |

    @on:openai-responses
    Examples:
      | case              | variation         |
      | summary-parts     | summary_parts     |
      | changing-item-ids | changing_item_ids |

    @on:gemini
    Examples:
      | case              | variation         |
      | stop-with-content | stop_with_content |
      | packed-parts      | packed_parts      |

  @id:reasoning-content-shape @CORE-7 @on:openai-chat
  Scenario Outline: A compatible vendor's reasoning, text and calls share their deltas, or have many
    Given the provider wants its reasoning_content back
    And the model's reasoning is signed
    And the primary serves <variation> every time
    When the user gives a task that takes one tool call
    Then the primary answers
    And the primary gets exactly two requests

    Examples:
      | case         | variation    |
      | mixed-deltas | mixed_deltas |
      | empty-fields | empty_fields |
      | tiny-chunks  | tiny_chunks  |

  @id:no-arguments-shape @CORE-7 @CORE-3
  Scenario Outline: A call with no arguments runs in another shape of reply too
    Given the first call has no arguments
    And the model makes two calls at a time
    And the primary serves <variation> every time
    When the user gives a task that takes one step
    Then the primary answers
    And two tool calls run in all

    @on:gemini
    Examples:
      | case          | variation     |
      | sparse-chunks | sparse_chunks |

  # Two steps, so that an id which is unique only within its reply comes twice.
  @id:vendor @CORE-7
  Scenario Outline: A compatible vendor or gateway is inconsistent, and the content is what counts
    Given the model makes two calls at a time
    And the primary serves <variation> every time
    When the user gives a task that takes two steps
    Then the primary answers
    And the primary gets exactly three requests

    Examples:
      | case       | variation  |
      | zero-usage | zero_usage |

    @on:anthropic @on:openai-chat
    Examples:
      | case          | variation     |
      | swapped-stop  | swapped_stop  |
      | same-reply-id | same_reply_id |

    @on:anthropic @on:openai-chat @on:openai-responses
    Examples:
      | case          | variation     |
      | calls-at-once | calls_at_once |

    @on:openai-chat
    Examples:
      | case              | variation         |
      | stop-with-content | stop_with_content |
      | running-usage     | running_usage     |
      | same-index        | same_index        |
      | index-from-one    | index_from_one    |
      | repeated-names    | repeated_names    |
      | blank-names       | blank_names       |
      | reused-call-ids   | reused_call_ids   |
      | empty-fields      | empty_fields      |
      | stop-twice        | stop_twice        |
      | late-text         | late_text         |

    @on:anthropic @on:openai-responses
    Examples:
      | case        | variation   |
      | done-marker | done_marker |

  # One step, since these vendors do not mind an id that the subject makes up again for a later reply.
  @id:other-vendor @CORE-7 @on:openai-chat
  Scenario Outline: A call lacks its index, its name at first, or an id of its own, at a vendor that is known not to be OpenAI
    Given the provider wants its reasoning_content back
    And the model makes two calls at a time
    And the later calls of a step finish first
    And the primary serves <variation> every time
    When the user gives a task that takes one step
    Then the primary answers
    And the primary gets exactly two requests

    Examples:
      | case           | variation      |
      | no-index       | no_index       |
      | late-names     | late_names     |
      | blank-call-ids | blank_call_ids |
      | same-call-id   | same_call_id   |

  @id:sent-again @CORE-7 @CORE-3 @on:openai-chat
  Scenario Outline: A vendor that is known not to be OpenAI follows a call's fragments with the whole of it
    Given the provider wants its reasoning_content back
    And the model makes two calls at a time
    And the primary serves <variation> every time
    When the user gives a task that takes one step
    Then the primary answers
    And two tool calls run in all

    Examples:
      | case      | variation       |
      | arguments | arguments_again |
      | call      | call_again      |
