@rules @reviews
Feature: One agent reviews another's answer when I ask for that

  Background:
    Given the hub is the full Neural Junkie
    And I am in a channel with Architect, Backend and Platform
    And the model answers "Use a ring buffer." for Backend
    And the model answers "That is sound." for Architect
    When I say "How do I keep the last lines?" to Backend

  Scenario: The reviewer is shown the answer, and nobody reviews the review
    When I refer to the reply
    And I say "Is this safe?" to Architect
    Then Architect's prompt matches "(?s)Review another agent's response.*Their response:\s+.Use a ring buffer"
    And the metadata "review_depth" of Architect's reply is exactly "1"
    And the metadata "original_question_id" of Architect's reply is not empty
    And Backend does not reply
    When I refer to the reply
    And I say "Is that review right?" to Platform
    Then Platform does not reply

  Scenario: An agent that is asked for its opinion of its own answer reviews that too
    When I refer to the reply
    And I say "Do you agree?" to Backend
    Then the metadata "review_depth" of Backend's reply is exactly "1"
    When I refer to the reply
    And I say "Is that review right?" to Platform
    Then Platform does not reply

  Scenario: A question that refers to nothing is no review
    When I say "Do you agree?" to Architect
    Then Architect's prompt contains "ring buffer"
    And Architect's prompt does not contain "Review another agent's response"

  Scenario: A request that is itself part of a review is not answered
    Given my messages carry:
      | review_depth | 1 |
    When I say "Is this safe?" to Architect
    Then Architect replies
    When I refer to the reply
    And I say "Is this safe?" to Platform
    Then Platform does not reply
