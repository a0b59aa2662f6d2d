@learning
Feature: Learnings in conversation
  An agent is reminded of what I taught it. It saves nothing by itself.

  Background:
    Given learning is switched on

  @learning-proposal-trigger
  Scenario: Asking to remember gets an offer, and saves nothing
    Given I am chatting with Assistant
    When I say "remember that I indent with two spaces"
    Then a learning is proposed for Assistant
    And the proposed learning contains "two spaces"
    And no learning is listed

  @learning-in-prompt
  Scenario: A learning reaches the prompt until I forget it
    Given I am chatting with Backend
    When I teach Backend "Our services log to standard output"
    And I teach Architect "Diagrams go in the wiki"
    And I say "Where should a new service log?"
    Then the prompt contains "log to standard output"
    And the prompt does not contain "Diagrams"
    When I forget the learning "standard output"
    And I start a new conversation
    And I say "Where should a new service log?"
    Then the prompt does not contain "standard output"
