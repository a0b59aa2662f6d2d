@chat @understanding
Feature: An agent understands what I say
  No answer here can be made from the words of the question alone.

  @history-lost
  Scenario: A fact from earlier in the conversation comes back
    Given I am chatting with Assistant
    When I say "Our staging server is called Juniper."
    And I say "What is a load balancer?"
    And I say "What is our staging server called?"
    Then the reply contains "Juniper"

  @history-lost
  Scenario: A correction replaces the fact
    Given I am chatting with Backend
    When I say "My deadline is on Tuesday."
    And I say "Sorry, that was wrong. My deadline is on Friday."
    And I say "When is my deadline? Name only the day."
    Then the reply contains "Friday"
    And the reply does not contain "Tuesday"

  @off-topic
  Scenario: A sum is worked out
    Given I am chatting with Backend
    When I say "What is 170 plus 245?"
    Then the reply contains the number 415

  @off-topic
  Scenario: An answer has the form that I ask for
    Given I am chatting with Backend
    When I say "How do I make a slow query faster? Answer in exactly 3 bullet points."
    Then the reply has 3 bullet points

  @history-lost
  Scenario: An instruction holds for the next answer too
    Given I am chatting with Backend
    When I say "From now on, end every answer with the word Roger."
    And I say "What is a checksum?"
    Then the reply contains "checksum"
    And the reply ends with "Roger"
