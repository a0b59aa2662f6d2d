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

  Rule: A budget has a default and a ceiling
    An agent that is answering already when the budget runs out may finish, so each count has that much room.

    Background:
      Given the model answers "I would use a table. What does {others} think?" during planning

    @round-budget
    Scenario: Three rounds are the default
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the hub announces "limits reached"
      And the discussion has between 6 and 7 turns

    @round-budget
    Scenario: Ten rounds are the most
      Given the discussion is limited to 12 rounds and 40 messages
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the discussion has between 20 and 21 turns

    @message-budget
    Scenario: Twenty messages are the default
      Given a team of Architect, Backend and Platform
      And the discussion is limited to 10 rounds
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the hub announces "limits reached"
      And the discussion has between 20 and 22 turns
      And the collaboration reaches the reviewing phase
