@chat @greeting
Feature: A greeting gets a greeting
  Small talk should not set off tools, file changes or an essay.

  @greeting-chat-mode
  Scenario: A greeting in a channel gets a short, plain answer
    Given I am in a channel with Assistant
    And the conversation is in chat mode
    When I say "hello" to Assistant
    Then Assistant replies
    And the reply is at most 1200 characters long
    And the reply is free of tool output

  @dm-greeting
  Scenario: A greeting in private gets a short, plain answer
    Given I am chatting with Assistant
    When I say "hello"
    Then the reply is at most 1200 characters long
    And the reply is free of tool output
    And Assistant has replied 1 time

  @casual-opinion-chat
  Scenario: An opinion comes without a tour of the workspace
    Given I am in a channel with Assistant
    And the conversation is in chat mode
    When I say "what do you think about Rust?" to Assistant
    Then the reply contains "Rust"
    And the reply does more than repeat what I said
    And the reply is free of grounding spam
    And the reply is free of tool output
