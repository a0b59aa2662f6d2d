@rules @starting
Feature: A collaboration starts with a team, a goal and a budget

  Background:
    Given a team of Architect and Backend

  @start-check
  Scenario: A start that lacks something is refused, and nothing begins
    Given I am chatting with Assistant
    When I try to send the command "/collaborate @Backend choose a queue"
    Then the hub refuses with "At least 2 agents"
    When I try to send the command "/collaborate @Backend @Backend choose a queue"
    Then the hub refuses with "At least 2 agents"
    When I try to send the command "/collaborate @Backend @Nobody choose a queue"
    Then the hub refuses with "Unresolved: @nobody"
    When I try to send the command "/collaborate --fast @Architect @Backend choose a queue"
    Then the hub refuses with "Unknown option"
    When I try to send the command "/collaborate --rounds many @Architect @Backend choose a queue"
    Then the hub refuses with "--rounds"
    When I try to send the command "/collaborate --messages many @Architect @Backend choose a queue"
    Then the hub refuses with "--messages"
    When I send the command "/collab-status"
    Then the reply does not contain "choose a queue"

  @phase-guard
  Scenario: A command finds a collaboration by the start of its id, and by no other
    Given a runbook with these tasks:
      | owner   | task              |
      | Backend | Export the orders |
    When I send the command "/collab-status"
    And I note "(?<=`)[0-9a-f]{8}(?=`)" in the reply as "id"
    And I try to send the command "/cancel-plan zzzzzzzz"
    Then the hub refuses with "not found"
    And the collaboration stays in the reviewing phase
    When I send the command "/cancel-plan {id}"
    Then the collaboration reaches the cancelled phase
    When I try to send the command "/resume-plan {collaboration}"
    Then the hub refuses with "cancelled"
    When I send the command "/collab-status"
    Then the reply does not contain "{id}"

  Rule: A budget has a default and a ceiling
    An agent that is answering already when the budget runs out may finish, so each count has that much room.

    Background:
      Given the model answers "I would use a table. What does {others} think?" during planning

    @round-budget
    Scenario: Three rounds and twenty messages are the default
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the hub announces "limits reached"
      And the discussion has between 6 and 7 turns
      And the collaboration has:
        | discussion.max_total_messages | 20 |

    @round-budget
    Scenario: Ten rounds are the most
      Given the discussion is limited to 12 rounds and 40 messages
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the discussion has between 20 and 21 turns

    @phase-guard
    Scenario: I can add to the budget up to the ceiling, while the collaboration is open
      Given the discussion is limited to 1 round and 4 messages
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      When I send the command "/collab-extend {collaboration} --rounds 2 --messages 3"
      Then some notice from the hub contains "3 rounds, 7 agent messages"
      When I send the command "/collab-extend {collaboration} --rounds 20 --messages 90"
      Then some notice from the hub contains "New caps: 10 rounds, 50 agent messages"
      When I cancel the collaboration
      And I try to send the command "/collab-extend {collaboration} --rounds 1"
      Then the hub refuses with "cancelled"
