@memory @recall
Feature: What was said can be recalled
  It comes back in answers, cards and contexts, and stays inside its session or scope when asked to.

  Background:
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Bob   | no       | yes      |
    When Alice says "I ship compilers for a living" in "job"

  Scenario: An answer changes once there is something to know
    When I ask Bob "Which city does she live in?" about Alice
    Then the reply does not contain "Tallinn"
    When Alice says "I live in the city of Tallinn" in "job"
    And I ask Bob "Which city does she live in?" about Alice
    Then the reply contains "Tallinn"

  Scenario: An answer comes in the format that was asked for
    When I ask Bob "What does she do for a living?" about Alice in the format "memory/answer.schema.json"
    Then the reply's field "answer" contains "compiler"

  Scenario: A session's memory holds that session alone
    When Alice says "I bake rye bread every Sunday" in "home"
    Then the memory of Alice contains all of "compilers" and "rye"
    And the memory of Alice in "job" contains "compilers"
    But the memory of Alice in "job" does not contain "rye"
    And the context of "home" contains "I bake rye bread"
    But the context of "home" does not contain "compilers"

  Scenario: A scope takes in the past of its sessions, and of no other
    When Alice says "I bake rye bread every Sunday" in "home"
    Given a scope "work" with the session "job"
    Then the memory of Alice in the scope "work" contains "compilers"
    But the memory of Alice in the scope "work" does not contain "rye"
    When I ask Alice "What do I bake, and what do I do for a living?" about Alice in the scope "work"
    Then the reply contains "compiler"
    But the reply does not contain "rye"
    When I ask Alice "What do I bake?" about Alice
    Then the reply contains "rye"

  Scenario: A card is written by a dream
    Then Bob's card of Alice is empty
    When Bob dreams about Alice
    Then Bob's card of Alice contains "compiler"

  Scenario: The oldest fact survives a long history
    Given each session in "memory/allotment.csv" has:
      | peer | observes |
      | Bob  | yes      |
    When these messages are posted from "memory/allotment.csv"
    Then Bob's memory of Alice contains all of "quince", "marrow" and "watercolour"
    And Bob's memory of Alice in "autumn" contains "marrow"
    But Bob's memory of Alice in "autumn" does not contain "quince"
