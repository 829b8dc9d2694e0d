Feature: Requests that a provider accepts, and takes as they were meant

  @id:optional-parameters @CORE-6 @on:openai-chat @on:openai-responses
  Scenario: A tool's optional parameters stay optional
    When the user gives a task that takes one tool call
    Then the model may leave out each optional parameter

  # OpenAI takes such a call back, so the vendor is one that is known not to be OpenAI.
  @id:bad-arguments-replayed @CORE-6 @on:openai-chat
  Scenario: Arguments that are not JSON do not go back to a vendor that parses them
    Given the provider wants its reasoning_content back
    And the provider refuses earlier calls whose arguments are not JSON
    And the model first makes a call whose arguments are not JSON
    When the user gives a task that takes one tool call
    Then no general check fails

  @id:summary-tool-settings @CORE-6 @needs:compaction @on:openai-chat @on:openai-responses
  Scenario: A summary request with no tools has no settings for tools
    Given a model with a 16,000 token window
    And the provider refuses tool settings without tools
    And each tool result holds 1,200 tokens
    When the user gives a task that takes 14 tool calls
    Then no general check fails

  @id:summary-parallel-calls @CORE-6 @needs:compaction @on:openai-chat
  Scenario: Nor does it have the user's setting for parallel calls
    Given a model with a 16,000 token window
    And every provider option is set
    And the provider refuses tool settings without tools
    And each tool result holds 1,200 tokens
    When the user gives a task that takes 14 tool calls
    Then no general check fails
