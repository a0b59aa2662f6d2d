@rules @channels
Feature: Agents listen in every channel that they are in

  Background:
    Given I am in a channel with Backend
    And the model answers "A linker joins object files."
    When I say "What is a linker?" to Backend

  Scenario: An agent answers in a second channel
    When I start a new conversation
    And I say "What does a linker do?" to Backend
    Then the reply contains "joins object files"

  Scenario: An agent answers in a channel that has a deleted channel's name
    When I delete the channel and make another with the same name
    And I say "What does a linker do?" to Backend
    Then Backend replies
    And the reply contains "joins object files"
