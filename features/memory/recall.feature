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

  Scenario: A card belongs to one observer, and is about one peer
    When Alice says "I bake rye bread every Sunday" in "home"
    And Bob dreams about Alice
    Then Bob's card of Alice contains "compiler"
    But Bob's card of Alice does not contain "rye"
    And Alice's card is empty
    And Bob's card is empty

  Scenario: A refresh brings a card up to date, and concludes nothing
    When Bob's card of Alice is refreshed
    Then Bob's card of Alice contains "compiler"
    When Alice says "I live in the city of Tallinn" in "job"
    And Bob's card of Alice is refreshed
    Then Bob's card of Alice contains all of "compiler" and "Tallinn"
    But Bob's memory of Alice does not contain "has shared something"

  Scenario: A context holds a peer's facts and card only when asked
    When Alice says "I bake rye bread every Sunday" in "home"
    And Alice dreams about Alice
    Then the context of "job" about Alice contains all of "Alice said: I bake rye bread" and "IDENTITY: Name: Alice"
    But the context of "job" does not contain any of "rye" or "IDENTITY"

  Scenario: What is said twice is remembered once, with the time when it was said
    When I wait for the queue
    And these messages are posted in "job":
      | peer  | message                       |
      | Alice | I ship compilers for a living |
    And these messages are posted in "past":
      | peer  | message               | time                 |
      | Alice | I have moved to Tartu | 2019-03-04T10:00:00Z |
    Then the memory of Alice matches "2019-03-04.*Tartu"
    And the memory of Alice contains "compilers"
    But the memory of Alice does not match "(?s)compilers.*compilers"
