@chat @topics
Feature: An agent follows where the conversation goes

  @task-flip-review
  Scenario: Small talk turns into a code review
    Given I am in a channel with Assistant
    And the workspace is a copy of "minimal-repo"
    And the conversation is in chat mode
    When I say "hey" to Assistant
    And the conversation is in code mode
    And I say "review core/sample/main.go" to Assistant
    Then my message is classified as a task
    And the reply does more than repeat what I said
    And the reply is free of grounding spam
    And the reply mentions only files that exist

  Scenario: Each question gets its own answer
    Given I am chatting with Backend
    When I say "What is a semaphore?"
    Then the reply contains "semaphore"
    When I say "What does a compiler do?"
    Then the reply contains "compiler"
    And every reply does more than repeat what I said
    And Backend has replied 2 times

  Scenario: A correction gets an answer although the first is still on its way
    Given I am chatting with Backend
    When I say "How do I sort a slice?"
    And I interrupt with "Sorry, I meant: how do I reverse a string?"
    Then the reply contains "reverse"
    And the reply does more than repeat what I said

  Scenario: A question about code changes no file
    Given I am chatting with Backend
    And the workspace is a copy of "minimal-repo"
    When I say "What does core/sample/main.go print?"
    Then the reply mentions only files that exist
    And no file change is proposed
    And the file "core/sample/main.go" is unchanged

  Scenario Outline: An answer stays on the subject and stays short
    Given I am chatting with Assistant
    When I say "<question>"
    Then the reply contains "<subject>"
    And the reply does more than repeat what I said
    And the reply is at most 1200 characters long

    Examples:
      | question                          | subject    |
      | What is a "pure" function?        | function   |
      | Was ist ein Schlüssel in der API? | Schlüssel  |
