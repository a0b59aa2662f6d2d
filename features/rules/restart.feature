@rules @restart
Feature: A restart loses nothing

  Background:
    Given the model answers "Try the night train."

  Scenario Outline: A private conversation goes on where it was, and nothing is answered twice
    Given I am chatting with <agent>
    And the model answers "They plan a trip." during a summary
    When I say "Is the first stop Lyon?"
    And I say "How do I get to Graz?"
    Then the channel has a summary
    When the hub is restarted
    And I open the channel again
    Then the channel's history matches "(?s)Lyon.*night train.*Graz.*night train"
    And the channel's history does not match "(?s)joined.*joined"
    And the channel's list of members contains "@<agent>"
    When I say "Why would that be best?"
    Then the prompt contains all of "Graz", "night train" and "They plan a trip."
    And <agent> has replied 3 times

    Examples:
      | agent     |
      | Backend   |
      | Assistant |

  Scenario: A private channel is listed without being opened again
    Given I am chatting with Backend
    When I say "How do I get to Graz?"
    And the hub is restarted
    Then the channel's list of members contains "@Backend"

  Scenario: A question that ended in an error is not taken up again
    Given I am chatting with Backend
    When I say "How do I get to Graz?"
    Then Backend replies
    Given the model fails
    When I say "Why would that be best?"
    Then Backend reports an error
    When the hub is restarted
    And I open the channel again
    And I say "thanks"
    Then the reply contains "welcome"
    And the model has been called 2 times

  Scenario: What I have cleared stays cleared
    Given I am chatting with Backend
    When I say "Is the password swordfish?"
    And I clear the channel's history
    And the hub is restarted
    And I open the channel again
    And I say "What is a good password?"
    Then the prompt does not contain "swordfish"
    And the channel's history does not contain "swordfish"

  Rule: A channel comes back as it was

    Background:
      Given I am in a channel with Backend
      When I say "How do I get to Graz?" to Backend

    Scenario: Its messages and threads are kept
      When I open a thread on the reply
      And I say "Why would that be best?"
      Then Backend replies
      When the hub is restarted
      Then the channel's history contains "How do I get to Graz?"
      And the thread matches "(?s)Why would that be best.*night train"
      And the thread's heading contains "2 messages from Me, @Backend"

    Scenario: Its agents are still in it
      When the hub is restarted
      Then the channel's list of members contains "@Backend"
