@collab @review
Feature: I decide what becomes of a plan

  Background:
    Given a team of Architect and Backend
    And the discussion is limited to 2 rounds and 4 messages

  Scenario: A plan waits for me
    When I ask the team to "design a thumbnail service"
    Then the plan has at least 2 tasks
    And the collaboration stays in the reviewing phase
    And no task has been handed out

  Scenario: A cancelled plan leads to no work
    When I ask the team to "write draft.md about the release"
    Then the plan has at least 2 tasks
    When I cancel the collaboration
    Then the collaboration reaches the cancelled phase
    And no task has been handed out
    And no file change is proposed
