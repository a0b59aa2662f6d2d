@rules @members
Feature: I decide who is in a channel

  Background:
    Given I am in a channel with Architect and Backend

  @off-topic
  Scenario: The list of members follows my changes, and so does a call to everyone
    When I add Platform to the channel
    And I add Platform to the channel
    And I remove Backend from the channel
    Then the channel's list of members contains all of "@Architect" and "@Platform"
    And the channel's list of members is 2 words long
    And the channel's history contains "has left the channel"
    And the channel's history does not match "(?s)(joined.*){4}"
    When I say "@channel what is a cache?"
    Then Architect replies
    And Platform's reply contains "cache"
    And Backend does not reply

  @off-topic
  Scenario: An agent that I have removed no longer answers
    When I say "What is a cache?" to Backend
    And I remove Backend from the channel
    And I say "@Architect @Backend what is a queue?"
    Then Backend does not reply
    And Architect's reply contains "queue"

  @off-topic
  Rule: An agent can be paused

    Background:
      Given I am in a public channel with Backend
      When I note "\w+$" in the channel's list of members as "backend"
      And I send the command "/pause-agent {backend}"

    Scenario: An agent answers again once it is unpaused
      When I send the command "/unpause-agent {backend}"
      And I say "What is Redis good for?"
      Then Backend's reply contains "Redis"

    Scenario: A paused agent does not answer
      When I say "What is Redis good for?"
      And I send the command "/unpause-agent {backend}"
      Then Backend has replied 0 times
      When I say "Is Redis fast?"
      Then Backend's reply contains "fast"

  Rule: The hub's commands do the same

    Background:
      Given the hub is the full Neural Junkie
      When I note "\w+$" in the channel's list of members as "first"
      And I note ".+" in the channel's name as "channel"

    Scenario: An agent is removed once, and added again
      When I send the command "/remove-agent {first}"
      Then the reply contains "removed from conversation"
      And the channel's list of members does not contain "@Architect"
      And the channel's list of members contains "@Backend"
      When I try to send the command "/remove-agent {first}"
      Then the hub refuses with "not in this channel"
      When I send the command "/list-removed-agents"
      Then the reply does not contain "{first}"
      When I send the command "/add-to-channel {channel} {first}"
      Then the channel's list of members contains "@Architect"
      When I send the command "/remove-from-channel {channel} {first}"
      Then the channel's list of members does not contain "@Architect"
      When I send the command "/add-to-channel {channel} assistant"
      Then the channel's list of members contains "@Assistant"
      When I send the command "/list-agents"
      Then the reply contains "Assistant"
      And the reply does not contain "{first}"

    Scenario: A command about an unknown agent changes nothing
      When I try to send the command "/remove-agent Nobody"
      Then the hub refuses with "not found"
      When I try to send the command "/pause-agent Nobody"
      Then the hub refuses with "not found"
      When I try to send the command "/delete-agent Nobody"
      Then the hub refuses with "not found"
      When I try to send the command "/recall-agent {first}"
      Then the hub refuses with "not found"
      When I send the command "/add-to-channel {channel} Nobody"
      Then the reply contains "not found"
      And the channel's list of members is 2 words long

    Scenario: A channel of my own can be made, listed and deleted
      When I send the command "/create-channel {channel}-NEW For the trip"
      And I send the command "/create-channel {channel}-new For something else"
      And I send the command "/list-channels"
      Then the reply matches "(?-i:{channel}-new)\W+custom\W+0 agents\W+For the trip"
      And the reply matches "(?s)#general.*{channel}-new"
      When I send the command "/delete-channel {channel}-new"
      And I send the command "/list-channels"
      Then the reply does not contain "{channel}-new"
      When I send the command "/delete-channel {channel}-new"
      Then the reply contains "not found"

    Scenario: A private or public channel cannot be deleted
      Given I am chatting with Backend
      When I note ".+" in the channel's name as "private"
      And I send the command "/delete-channel {private}"
      Then the reply contains "cannot delete"
      Given I am in a public channel with Backend
      When I note ".+" in the channel's name as "public"
      And I send the command "/delete-channel {public}"
      Then the reply contains "cannot delete"

  Rule: A newcomer catches up

    Background:
      Given the hub is the full Neural Junkie
      And the model answers "Noted."

    Scenario: It answers the latest question that waits for it, and knows what came before
      When I say "Is the first stop Lyon?" to Architect
      And I say "@Platform is the second stop Turin?"
      And I say "@Platform is the last stop Brno?"
      And I add Platform to the channel
      Then Platform's prompt contains all of "Lyon", "Noted." and "Turin"
      And Platform has replied 1 time

    Scenario: It leaves alone what was meant for others
      When I say "What is Docker good for?" to Architect
      And I add Platform to the channel
      And I say "Are you there?" to Platform
      Then Platform has replied 1 time

  Rule: An agent can be taken off the whole hub
    The restart gives each of these a hub that no later scenario uses.

    Background:
      Given the hub is restarted
      And I am in a channel with Platform
      When I note "\w+$" in the channel's list of members as "platform"

    Scenario: An agent that has left its last channel can be recalled
      When I send the command "/remove-from-channel general {platform}"
      And I send the command "/remove-agent {platform}"
      And I send the command "/list-removed-agents"
      Then the reply contains "{platform}"
      When I send the command "/recall-agent {platform}"
      Then the channel's list of members contains "@Platform"
      When I send the command "/list-removed-agents"
      Then the reply does not contain "{platform}"

    Scenario: A deleted agent is in no channel, and cannot be mentioned
      When I send the command "/delete-agent {platform}"
      Then the channel's list of members is empty
      When I try to say "@{platform} are you there?"
      Then the hub refuses with "not found"
