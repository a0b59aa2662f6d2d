@rules @discussion
Feature: A discussion is orderly, and it ends

  Background:
    Given a team of Architect and Backend

  Rule: Without agreement, it ends when its budget is spent

    Background:
      Given the model answers "I would use a table. What does {others} think?" during planning
      And the model answers "I have concerns, since {others} would have to poll it." during planning

    @turn-order
    Scenario: The agents take turns
      Given the discussion is limited to 2 rounds
      When I ask the team to "choose a queue"
      Then the agents take turns

    @round-budget
    Scenario: The rounds run out
      Given the discussion is limited to 2 rounds and 20 messages
      And the model answers "Then I ask {others} for something better." during planning
      And the model answers "I have nothing better." during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the discussion has 4 turns
      And the collaboration reaches the reviewing phase

    @message-budget
    Scenario: The messages run out in the middle of a round
      Given the discussion is limited to 5 rounds and 3 messages
      And the model answers "I have nothing better." during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the discussion has 3 turns

  Rule: It ends in agreement only when everyone agrees

    Background:
      Given the discussion is limited to 2 rounds

    @consensus
    Scenario: Everyone agrees
      Given the model answers "I agree. What does {others} think?" during planning
      When I ask the team to "choose a queue"
      Then the discussion ends in agreement
      And every agent speaks

    @consensus
    Scenario: One agent holds out
      Given the model answers "I agree. What does {others} think?" for Architect during planning
      And the model answers "I disagree. What does {others} think?" for Backend during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement

    @objections
    Scenario: An objection outweighs agreement in the same breath
      Given the model answers "I agree with {others} in part, but I have concerns." during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
