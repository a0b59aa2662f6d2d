@rules @threads
Feature: A thread belongs to whoever wrote the message above it
  Redis is in Backend's field, and in nobody else's here.

  Background:
    Given I am in a channel with Architect and Backend
    And the model answers "A mutex is a lock."
    When I say "What is a mutex?" to Architect

  Scenario: The author answers without a mention, and only inside the thread
    When I open a thread on the reply
    And I say "Does Redis have one?"
    Then Architect replies
    And Backend does not reply
    When I say "That was a remark."
    Then Architect replies
    And the thread contains all of "Me: Does Redis have one?" and "@Architect: A mutex is a lock."
    And the thread matches "(?s)Redis.*lock.*remark.*lock"
    And the thread does not contain "What is a mutex?"
    And the thread's heading contains "4 messages from Me, @Architect"
    And the thread's heading does not match "Me\b.*\bMe\b"
    And the channel's history contains "Does Redis have one?"
    When I leave the thread
    And I say "Is Redis fast?"
    Then Backend replies
    And Architect does not reply
    And the thread does not contain "fast"

  Scenario: A mention brings another agent in, for that message only
    When I open a thread on the reply
    And I say "Do you agree?" to Backend
    Then Backend replies
    And Architect replies
    And the thread contains "@Backend: A mutex is a lock."
    When I say "And what about Redis?"
    Then Architect replies
    And Backend does not reply

  Scenario: Under my own message, only a mention gets an answer
    When I open a thread on my message
    And I say "Does Redis have one?"
    Then Backend does not reply
    And Architect does not reply
    When I say "Does it?" to Backend
    Then Backend replies
    And Architect does not reply
    And the thread's heading contains "3 messages from Me, @Backend"

  Scenario: An agent's error stays in the thread
    When I open a thread on the reply
    And the model fails
    And I say "Why is that?"
    Then Architect reports an error
    And the thread contains "encountered an error"
