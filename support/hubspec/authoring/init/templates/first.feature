Feature: First conversations
  Change the words, add a scenario, and run it. `hubspec phrases` lists all that a step can say.

  Background:
    Given I am chatting with Assistant

  Scenario: A greeting gets a plain answer
    When I say "hello"
    Then Assistant replies
    And the reply is free of tool output

  Scenario: Each message gets one answer
    When I say "What can you help me with?"
    And I say "Please say that again, in fewer words."
    Then Assistant has replied 2 times
    And every reply is at most 4000 characters long
