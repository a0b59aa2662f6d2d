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
      And the model answers "Then I ask {others} for something better." during planning
      And the model answers "I have nothing better." during planning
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

    @message-budget @message-limit
    Scenario: The messages run out in the middle of a round
      Given the discussion is limited to 5 rounds and 3 messages
      And the model answers "I have nothing better." during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the discussion has 3 turns
      And the hub announces "limits reached"
      And the collaboration reaches the reviewing phase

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

    @consensus
    Scenario: Two of three are not everyone, and saying nothing against is not agreeing
      Given a team of Architect, Backend and Platform
      And the model answers "I agree. What does {others} think?" for Architect during planning
      And the model answers "I agree. What does {others} think?" for Backend during planning
      And the model answers "I would use a table. What does {others} think?" for Platform during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And every agent speaks at least 2 times

    @never-agrees
    Scenario: Agreement in other words counts, and ends the discussion at once
      Given the model answers "LGTM. What does {others} think?" during planning
      And the model answers "That looks good." during planning
      When I ask the team to "choose a queue"
      Then the discussion ends in agreement
      And the discussion has at most 3 turns
      And the collaboration stays in the reviewing phase

  Rule: An agent's latest opinion counts

    Background:
      Given the discussion is limited to 5 rounds
      And the model answers "Go on, {others}." for Backend during planning
      And the model answers "Tell me more, {others}." for Backend during planning
      And the model answers "And what else, {others}?" for Backend during planning
      And the model answers "I agree with {others}." for Backend during planning

    @consensus
    Scenario: Agreement can be taken back
      Given the model answers "I agree with {others}." for Architect during planning
      And the model answers "On second thought this needs rework, {others}." for Architect during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement

    @consensus
    Scenario: An objection can be dropped, and a later remark changes nothing
      Given the model answers "I disagree with {others}." for Architect during planning
      And the model answers "Now I agree with {others}." for Architect during planning
      And the model answers "Over to {others} again." for Architect during planning
      When I ask the team to "choose a queue"
      Then the discussion ends in agreement
      And Backend speaks 4 times

  Rule: The team can call in another agent

    @newcomers
    Scenario: An agent that a member mentions joins the discussion
      Given the discussion is limited to 2 rounds
      And the model answers "We need @Platform here. What does {others} think?" for Backend during planning
      And the model answers "I would use a table. What does {others} think?" during planning
      When I ask the team to "choose a queue"
      Then the hub announces "Added to collaboration"
      And the collaboration reaches the reviewing phase

    @newcomers
    Scenario Outline: An agent that joins late has a vote like the others
      Given the discussion is limited to 2 rounds
      And the model answers "<vote>. What does {others} think?" for Platform during planning
      And the model answers "I agree, with @Platform to help. What does {others} think?" for Architect during planning
      And the model answers "I agree, with @Platform to help. What does {others} think?" for Backend during planning
      When I ask the team to "choose a queue"
      Then the discussion ends <ending>
      And the discussion contains "<vote>"
      And the collaboration has:
        | length(agents)                  | 3 |
        | length(discussion.participants) | 3 |

      Examples:
        | vote       | ending            |
        | I disagree | without agreement |
        | LGTM       | in agreement      |

  Rule: A revision is discussed afresh

    Background:
      Given the discussion is limited to 2 rounds

    @never-agrees
    Scenario: Votes for the old plan do not end the discussion of the new one
      Given the model answers "I agree. What does {others} think?" during planning
      When I ask the team to "choose a queue"
      Then the discussion ends in agreement
      And the collaboration stays in the reviewing phase
      Given the model answers "Let me think. What does {others} say?" during planning
      When I ask for the plan to be revised with "make it cheaper"
      Then the discussion ends without agreement

    @consensus
    Scenario: Without earlier votes from all, the discussion of a revision runs its course
      Given the model answers "I agree. What does {others} think?" for Architect during planning
      And the model answers "I would use a table. What does {others} think?" for Backend during planning
      When I ask the team to "choose a queue"
      Then the discussion ends without agreement
      And the collaboration stays in the reviewing phase
      Given the model answers "Let me think. What does {others} say?" for Backend during planning
      When I ask for the plan to be revised with "make it cheaper"
      Then the discussion ends without agreement
      And the discussion contains "Let me think"
      And some prompt contains "make it cheaper"
