@rules @summaries
Feature: A summary stands in for the older part of a conversation

  Background:
    Given the model answers "Noted."
    And the model answers "They plan a trip." during a summary

  Rule: In private, the hub keeps a summary up to date

    Background:
      Given I am chatting with Backend
      When I say "Is the first stop Lyon?"

    Scenario: The first summary follows the second answer, and every kind of prompt has it
      When I send the command "/help"
      Then the channel has no summary
      When I say "Is the second stop Turin?"
      Then the prompt does not contain "SESSION SUMMARY"
      And the channel has a summary
      And the prompt for the summary matches "(?s)User: Is the first stop Lyon.*: Noted.*User: Is the second stop Turin"
      And the prompt for the summary does not contain any of "User: Noted", "Available Commands" or "has joined"
      When I say "Is the third stop Graz?"
      Then the prompt contains "They plan a trip."
      When I say "lovely weather"
      Then the prompt contains "They plan a trip."

    Scenario: It is written anew after every three messages of mine
      Given the model answers "They have reached Brno." during a summary
      And the model answers "They are home." during a summary
      When I say "Is the second stop Turin?"
      Then the channel has a summary of 17 characters
      When I say "Is the weather still fine?" 2 times
      Then the prompt for the summary does not contain "weather"
      When I say "Is the last stop Brno?"
      Then the channel has a summary of 23 characters
      When I say "Where are we now?"
      Then the prompt contains "They have reached Brno."
      And the prompt does not contain "They plan a trip."
      When I say "Is the way back long?" 2 times
      Then the channel has a summary of 14 characters
      And the prompt for the summary contains all of "Is the weather" and "way back"
      And the prompt for the summary does not contain "Turin"

    Scenario: With a summary, the model is shown just the last four messages
      When I say "Is the second stop Turin?"
      Then the channel has a summary
      When I say "Is the weather still fine?" 3 times
      And I say "Is the last stop Brno?"
      Then the prompt contains "Turin"
      And the prompt does not contain "Lyon"

    Scenario Outline: A summary that goes wrong leaves the old one
      When I say "Is the second stop Turin?"
      Then the channel has a summary
      Given the model <trouble> during a summary
      When I say "Is the weather still fine?" 3 times
      Then the prompt for the summary contains "weather"
      When I say "Where are we now?"
      Then the prompt contains "They plan a trip."

      Examples:
        | trouble              |
        | fails                |
        | answers with nothing |

    Scenario: Clearing the history clears the summary
      When I say "Is the second stop Turin?"
      Then the channel has a summary
      When I clear the channel's history
      Then the channel has no summary
      When I say "Where are we going?"
      Then the prompt does not contain any of "They plan a trip.", "Lyon" or "Turin"
      And the channel has no summary

    Scenario: A summary that is still being written when I clear the history is dropped
      Given the model takes 2 seconds to answer "They have reached Brno." during a summary
      When I say "Is the second stop Turin?"
      Then the channel has a summary
      When I say "Is the weather still fine?" 3 times
      Then the prompt for the summary contains "weather"
      When I clear the channel's history
      And the model takes 2 seconds to answer "Slowly, now." for Backend
      And I say "Where are we now?"
      Then the reply contains "Slowly"
      And the channel has no summary

  Rule: Each channel has its own summary, unless it is public

    Scenario: A channel's summary reaches every agent in it, and no other channel
      Given I am in a channel with Assistant and Backend
      When I say "Is the weather still fine?" to Backend
      And I say "Is the first stop Lyon?" to Backend
      Then the channel has a summary
      When I say "Where are we going?" to Assistant
      Then the prompt contains "They plan a trip."
      When I start a new conversation
      And I say "Where are we going?" to Backend
      Then the prompt does not contain "They plan a trip."

    Scenario: A public channel has none, so the model is shown the last eight messages
      Given I am in a public channel with Backend
      When I say "@Backend is the first stop Lyon?"
      And I say "@Backend is the second stop Turin?"
      And I say "@Backend is the weather still fine?" 7 times
      And I say "@Backend is the last stop Brno?"
      Then the channel has no summary
      And the prompt contains "Turin"
      And the prompt does not contain "Lyon"
