Feature: First conversations
  Change the words, add a scenario, and run it. `hubspec phrases` lists all that a step can say,
  and `hubspec doctor` names this target's agents and what can be seen of their work.

  Background:
    Given I am chatting with Assistant

  Scenario: A greeting gets a plain answer
    When I say "hello"
    Then Assistant replies
    And the reply is free of tool output

  Scenario: The conversation goes on
    When I say "What can you help me with?"
    And I say "Please say that again, in fewer words."
    Then Assistant replies
    And every reply is at most 4000 characters long
