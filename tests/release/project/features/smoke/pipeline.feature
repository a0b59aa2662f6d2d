@smoke
Feature: A collaboration gets from planning to work, and can be called off
  The shortest path through everything that the desktop app does, with one scripted turn for the agents' talk.

  Background:
    Given a team of Architect and Backend
    And the model answers during planning:
      """
      ## Plan
      - Task 1: @Architect - Sketch the importer
      - Task 2: @Backend - Build the importer
        - depends: 1

      I agree. Over to {others} now.
      """
    And the model answers "I have made a start." during a task

  Scenario: Planning, review, executing, cancel
    When I ask the team to "import the old orders"
    Then the collaboration reaches the planning phase
    And the collaboration reaches the reviewing phase
    And the plan has 2 tasks
    And the recap is posted
    When I approve the plan
    Then the collaboration reaches the executing phase
    When I confirm the workspace
    Then task 1 has been handed out
    When I cancel the collaboration
    Then the collaboration reaches the cancelled phase

  Rule: A hub that cannot approve a discussed plan still shows each half

    Scenario: Planning, review, cancel
      When I ask the team to "import the old orders"
      Then the collaboration reaches the planning phase
      And the collaboration reaches the reviewing phase
      And the plan has 2 tasks
      When I cancel the collaboration
      Then the collaboration reaches the cancelled phase

    @workspace-gate
    Scenario: Review of a runbook, executing, cancel
      Given a runbook with these tasks:
        | owner   | task               |
        | Backend | Build the importer |
      When I approve the plan
      Then the collaboration reaches the executing phase
      And no task has been handed out
      When I confirm the workspace
      Then task 1 has been handed out
      When I cancel the collaboration
      Then the collaboration reaches the cancelled phase
