@needs:retry @needs:clouds
Feature: Errors in a cloud's words

  @id:cloud-rate-limit @RECOVERY-5
  Scenario Outline: A cloud's rate limit is retried, though it is not in the vendor's form
    Given the primary serves <fault> once at step 2
    When the user gives a task that takes one tool call
    Then the primary answers

    @on:openai-chat @on:openai-responses
    Examples:
      | case  | fault            |
      | azure | azure_rate_limit |

    @on:anthropic
    Examples:
      | case   | fault             |
      | vertex | vertex_rate_limit |
