@collab @execution
Feature: An approved plan leads to a file on disk
  What counts is the file, and that it speaks of the repository as it is.

  Background:
    Given a team of Architect and Backend
    And the discussion is limited to 2 rounds and 4 messages
    And the workspace is a copy of "minimal-repo"

  @execute-deliverable
  Scenario: The team plans and delivers a grounded report
    When I ask the team to "write findings.md about core/sample/main.go"
    Then the recap is posted
    When I approve the plan
    And I confirm the workspace
    Then every task is completed
    And a file change is proposed
    When I approve the file changes
    Then the file "findings.md" contains "core/sample/main.go"
    And the file "findings.md" mentions only files that exist
    And the file "findings.md" is free of status markers

  @execute-deliverable-runbook
  Scenario: A runbook delivers a grounded report
    Given a runbook with these tasks:
      | owner     | task                                         | after |
      | Architect | Inspect core/sample/main.go                  |       |
      | Backend   | Write findings.md about core/sample/main.go  | 1     |
    When I approve the plan
    And I confirm the workspace
    Then every task is completed
    And a file change is proposed
    When I approve the file changes
    Then the file "findings.md" contains "core/sample/main.go"
    And the file "findings.md" mentions only files that exist
    And the file "findings.md" is free of status markers
    And the file "findings.md" contains "HoursToHighTide"
    And the file "core/sample/main.go" is unchanged

  @delivery-sandbox-auto-ack
  Scenario: Work in my own workspace needs no second confirmation
    Given the team works directly in the workspace
    When I ask the team to "write findings.md about README.md"
    Then the recap is posted
    When I approve the plan
    Then the collaboration reaches the executing phase
    And task 1 has been handed out
    And a file change is proposed

  Scenario: A change that I reject never reaches the disk
    Given a runbook with these tasks:
      | owner   | task                           |
      | Backend | Write notes.md about README.md |
    When I approve the plan
    And I confirm the workspace
    Then a file change is proposed
    When I reject the file changes
    Then the file "notes.md" does not exist

  Scenario: Finished work is summed up
    Given a runbook with these tasks:
      | owner     | task                        |
      | Architect | Inspect core/sample/main.go |
    When I approve the plan
    And I confirm the workspace
    Then the recap is posted
    And the collaboration reaches the completed phase
    And the recap is free of tool output
