Feature: Requests that a provider accepts, and takes as they were meant

  @id:optional-parameters @CORE-6 @on:openai-chat @on:openai-responses
  Scenario: A tool's optional parameters stay optional
    When the user gives a task that takes one tool call
    Then the model may leave out each optional parameter
