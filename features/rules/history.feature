@rules @history
Feature: The hub keeps a conversation until I clear it

  Background:
    Given the model answers "Noted."

  @history-lost
  Scenario: Clearing empties this channel for me and for the agent, and no other
    Given I am the user "ann"
    And I am chatting with Backend
    When I say "Is the first stop Lyon?"
    And I switch to the user "bob"
    And I say "Is the password swordfish?"
    Then the channel's history matches "(?s)swordfish.*Noted"
    And the channel's history does not contain "Lyon"
    When I clear the channel's history
    Then the channel's history is empty
    And the channel's list of members contains "@Backend"
    When I say "What is a good password?"
    Then the prompt does not contain "swordfish"
    When I switch to the user "ann"
    Then the channel's history contains "Lyon"
    When I say "What is the second stop?"
    Then the prompt contains "Lyon"

  @threads
  Scenario: Clearing takes the threads along
    Given I am in a channel with Backend
    When I say "What is a mutex?" to Backend
    And I open a thread on the reply
    And I say "Why is that?"
    Then Backend replies
    When I clear the channel's history
    Then the thread is empty
    And the thread's heading contains "0 messages from nobody"
    When I say "Are you still there?"
    Then Backend does not reply

  @history-lost
  Scenario: I have one private channel with an agent, whatever the capitals of my name
    Given I am chatting with Backend
    When I say "Is the first stop Lyon?"
    And I open the channel again with my name in capitals
    Then the channel's history contains "Lyon"
    And the channel's history does not match "(?s)joined.*joined"
    And the channel's name matches "^(?-i:dm-[a-z0-9]+-[a-z]+)$"
    When I say "What is the second stop?"
    Then the prompt contains "Lyon"

  @history-lost
  Scenario: Asking for a channel that is there already loses nothing
    Given I am in a channel with Backend
    When I say "Is the first stop Lyon?" to Backend
    And I open the channel again with my name in capitals
    Then the channel's history contains "Lyon"
    And the channel's list of members contains "@Backend"
    When I say "What is the second stop?" to Backend
    Then the prompt contains "Lyon"

  @mentions
  Scenario: A message that nobody may answer is kept, and a command gives way to its response
    Given I am in a channel with Architect and Backend
    When I say "What is a mutex?" to Backend
    And I try to say "@Nobody is the first stop Lyon?"
    Then the hub refuses with "not found"
    When I send the command "/HELP"
    Then the channel's history contains all of "Me: @Nobody is the first stop Lyon?" and "Available Commands"
    And the channel's history does not contain "Me: /HELP"
    And the model has been called 1 time
