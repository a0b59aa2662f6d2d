@chat @channels
Feature: In a channel, the one who is asked answers

  Background:
    Given I am in a channel with Architect and Backend

  Scenario: Only the agent that I address answers
    When I say "What is a goroutine?" to Backend
    Then Backend's reply contains "goroutine"
    And Backend's reply does more than repeat what I said
    And Architect stays silent

  Scenario: Two agents that I mention both answer
    When I say "@Architect @Backend what is a checksum for?"
    Then Architect's reply contains "checksum"
    And Backend's reply contains "checksum"
    And every reply does more than repeat what I said
    And every reply is free of tool output

  Scenario: A mention of somebody unknown is refused, and the channel goes on
    When I try to say "@Nobody are you there?"
    Then the hub refuses with "not found"
    When I say "What is a linker?" to Backend
    Then the reply contains "linker"
    And the reply does more than repeat what I said

  @history-lost
  Scenario: An agent knows what I told another in the same channel
    When I say "Our database is called Marigold." to Architect
    And I say "What is our database called?" to Backend
    Then Backend's reply contains "Marigold"
