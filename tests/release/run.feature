Feature: Kept
  Scenario: A tool call
    Given I am chatting with Backend
    And the workspace is a copy of "minimal-repo"
    And the conversation is in code mode
    And the model calls the tool "read_file" with:
      | path | README.md |
    When I say "review the readme file"
    And I save the reply as "review"
    Then Backend calls the tool "read_file"

  Scenario: An error
    Given the model fails
    When I say "what is a mutex?"
    Then Assistant replies

  Scenario: A plan
    Given a team of Architect and Backend
    When I ask the team to "design a cache"
    Then the collaboration reaches the reviewing phase
