@needs:valve
Feature: The mid-turn context breaker
  The squeeze brings the trigger down to 45,000. The provider reports the readings given, whatever a request's real size.

  Background:
    Given a model with a 1,000,000 token window, squeezed to 250,000
    And each tool result holds 400 tokens

  @id:crossing @VALVE-2 @VALVE-9
  Scenario: Crossing the trigger breaks the turn once and the work goes on
    Given the provider reports 35,000, 60,000 and 90,000 input tokens on successive steps
    When the user gives a task that takes three tool calls
    Then the turn breaks after step 2
    And the primary answers
    And the state counts one break and no provider compactions

  @id:final-answer @VALVE-2
  Scenario: A break at the final answer leaves the rebuild for the next prompt
    Given the provider reports 30,000, 35,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    Then the primary gets exactly three requests
    And a rebuild is pending
    And no continuation is pending
    When the user asks a question
    Then the history is compacted
    And no rebuild is pending

  @id:growth @VALVE-4
  Scenario: A turn that starts over the trigger breaks by growth, and only once
    Given the provider reports 90,000, 120,000, 150,000, 200,000 and 400,000 input tokens on successive steps
    When the user gives a task that takes five tool calls
    Then the turn breaks after step 2
    And the primary answers
    And the state counts one break and no provider compactions

  @id:two-prompts @VALVE-5
  Scenario: The count belongs to the session
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    Then the state counts one break and no provider compactions
    Given the provider reports 20,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes two tool calls
    Then the turn breaks after step 2
    And the state counts two breaks and no provider compactions

  @id:provider-compaction @VALVE-6 @on:anthropic @on:openai-responses
  Scenario: The provider's own compactions have their own count
    Given the provider itself compacts at steps 2 and 3
    When the user gives a task that takes three tool calls
    Then the primary answers
    And the state counts no breaks and two provider compactions

  @id:error-counts @VALVE-7
  Scenario: A failure in the continuation carries the count
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    And the primary serves invalid_request from step 3
    When the user gives a task that takes three tool calls
    Then the prompt fails
    And the error counts one break and no provider compactions

  @id:error-counts-both @VALVE-7 @on:anthropic @on:openai-responses
  Scenario: A failure carries both counts
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    And the provider itself compacts at steps 3 and 4
    And the primary serves invalid_request from step 5
    When the user gives a task that takes five tool calls
    Then the error counts one break and two provider compactions

  # On anthropic each response reports its input twice, and that is still one reading.
  @id:edge @VALVE-8
  Scenario Outline: These readings just break the turn
    Given the provider reports <readings> input tokens on successive steps
    When the user gives a task that takes three tool calls
    Then the turn breaks after step 2

    Examples:
      | case    | readings          |
      | trigger | 44,999 and 45,000 |
      | growth  | 50,000 and 70,000 |

  @id:short-of @VALVE-8
  Scenario Outline: These readings just do not
    Given the provider reports <readings> input tokens on successive steps
    When the user gives a task that takes three tool calls
    Then the turn does not break
    And the primary answers

    Examples:
      | case    | readings          |
      | trigger | 20,000 and 44,999 |
      | growth  | 50,000 and 69,999 |

  @id:cached-tokens @VALVE-8
  Scenario: Cached tokens count exactly once
    Given the provider reports 20,000, 44,999 and 45,000 input tokens on successive steps
    And nearly all of that input is cached
    When the user gives a task that takes four tool calls
    Then the turn breaks after step 3

  @id:odd-framing @VALVE-8 @CORE-7 @on:anthropic @on:openai-chat @on:openai-responses @on:gemini
  Scenario Outline: Readings survive a legal change of framing
    Given the provider reports 35,000 and 60,000 input tokens on successive steps
    And the primary serves <variation> every time
    When the user gives a task that takes three tool calls
    Then the turn breaks after step 2

    Examples:
      | variation |
      | crlf      |
      | no_space  |

  @id:second-break @VALVE-9 @VALVE-5
  Scenario: A continuation that shrank the history can break in its turn
    Given the provider reports 35,000, 60,000, 20,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes five tool calls
    Then the turn breaks after steps 2 and 4
    And the primary answers

  @id:continuation-cap @VALVE-9
  Scenario: Reaching the cap on continuations is reported
    Given at most two continuations for each prompt
    And the provider reports 35,000, 60,000, 20,000, 60,000, 20,000 and 60,000 input tokens on successive steps
    When the user gives a task that takes eight tool calls
    Then the prompt does not complete
    And the subject warns continuation_cap
    And six tool calls run in all

  @id:no-usage @VALVE-10 @on:openai-chat @on:openai-responses @on:gemini
  Scenario: A turn with no usage says so
    Given the primary serves missing_usage every time
    When the user gives a task that takes two tool calls
    Then the subject warns no_usage
    And the primary answers

  @id:no-usage-later @VALVE-10 @on:openai-chat @on:openai-responses @on:gemini
  Scenario: So does a turn whose usage stops coming
    Given the primary serves missing_usage from step 2
    When the user gives a task that takes two tool calls
    Then the subject warns no_usage
