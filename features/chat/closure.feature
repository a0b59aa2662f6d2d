@chat @closure
Feature: A conversation can end
  When I am done, the agent does not explain itself all over again.

  Background:
    Given I am chatting with Assistant

  @thanks-closure
  Scenario: Thanks closes the conversation
    When I say "How long is the train ride from Lyon to Paris?"
    And I say "ok thanks"
    Then the reply contains any of "welcome" or "anything else"
    And the reply is at most 180 characters long
    And Assistant has replied 2 times
    And every reply is free of tool output

  @already-said-closure
  Scenario: An agent that is told it repeats itself stops
    When I say "What is a mutex?"
    Then the reply does more than repeat what I said
    When I say "I know you said that already"
    Then the reply contains any of "won't repeat" or "anything else"
    And the reply does not contain "mutex"
    And every reply is at most 1200 characters long

  @off-topic
  Scenario: A question after thanks still gets a real answer
    When I say "thanks"
    And I say "What is a deadlock?"
    Then the reply contains "deadlock"
    And the reply does more than repeat what I said
    And the reply does not contain "you're welcome"
