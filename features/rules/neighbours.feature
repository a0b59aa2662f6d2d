@rules @neighbours
Feature: Collaborations share a hub without getting in each other's way

  Background:
    Given a team of Architect and Backend

  @open-cap
  Rule: At most three are open at once

    Scenario: A fourth is refused until one of the three is cancelled
      Given 2 other collaborations are executing
      And a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |
      When I try to ask the team to "choose a queue"
      Then the hub refuses with "maximum concurrent collaborations"
      When I cancel the collaboration
      And I submit a runbook with these tasks:
        | owner   | task             |
        | Backend | Fill the archive |
      Then the collaboration reaches the reviewing phase
      And exactly 2 collaborations are executing

    Scenario: A completed one makes room, and one that is still planning does not
      Given 2 other collaborations are executing
      And a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      Given the model never answers during planning
      When I ask the team to "choose a queue"
      And I try to ask the team to "choose a cache"
      Then the hub refuses with "maximum concurrent collaborations"

  Rule: One channel has one executing at a time

    Background:
      Given a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |

    @one-executing
    Scenario: Two from the same channel do not both execute
      Given another collaboration is executing in this channel
      When I try to approve the plan
      Then exactly 1 collaboration is executing

    @other-channels
    Scenario: Two from different channels both execute
      Given another collaboration is executing
      When I try to approve the plan
      Then exactly 2 collaborations are executing
      And the collaboration is listed as open

  @prompt-leak
  Rule: An agent is told only about the collaboration that it is speaking in

    Background:
      Given the model answers "I have concerns. What does {others} think?"

    @trials=6
    Scenario: Nothing leaks from collaborations with the same agents
      A hub that picks the wrong collaboration by chance gets many chances here.

      Given another collaboration about "the payroll export" is executing
      And another collaboration about "the payroll audit" is executing
      And the discussion is limited to 5 rounds
      When I ask the team to "choose a queue"
      Then no prompt contains "payroll"

    Scenario: Nothing leaks from a collaboration with other agents
      Given a team of Platform
      And another collaboration about "the payroll export" is executing
      And a team of Architect and Backend
      And the discussion is limited to 1 round
      When I ask the team to "choose a queue"
      Then every prompt contains "choose a queue"
      And no prompt contains "payroll"
