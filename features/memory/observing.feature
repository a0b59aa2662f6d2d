@memory @observing
Feature: Who learns what
  A peer learns about another only by observing, and only if the other may be observed.

  Scenario: An observer learns what a bystander does not
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Bob   | yes      | yes      |
      | Carol | yes      | no       |
    When Alice says "I ship compilers for a living" in "job"
    Then Bob's memory of Alice contains "compilers"
    But Carol's memory of Alice is empty

  Scenario: Nothing is kept on a peer who is not observed
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | no       | no       |
      | Carol | yes      | no       |
      | Bob   | yes      | yes      |
    When these messages are posted in "job":
      | peer  | message                       |
      | Alice | I ship compilers for a living |
      | Carol | I restore harpsichords        |
    Then Bob's memory of Carol contains "harpsichord"
    But Bob's memory of Alice is empty
    And the memory of Alice is empty

  Scenario: A late observer learns only what is said from then on
    When Alice says "I ship compilers for a living" in "job"
    And I wait for the queue
    Given a session "job" with:
      | peer | observes |
      | Bob  | yes      |
    When Alice says "I am moving to Tallinn in May" in "job"
    Then Bob's memory of Alice contains "Tallinn"
    But Bob's memory of Alice does not contain "compilers"
    And the memory of Alice contains all of "compilers" and "Tallinn"

  Scenario: An observer who stops keeps what it knew, and learns no more
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Bob   | yes      | yes      |
    When Alice says "I ship compilers for a living" in "job"
    And I wait for the queue
    Given a session "job" with:
      | peer | observes |
      | Bob  | no       |
    When Alice says "I am moving to Tallinn in May" in "job"
    Then the memory of Alice contains "Tallinn"
    And Bob's memory of Alice contains "compilers"
    But Bob's memory of Alice does not contain "Tallinn"

  Scenario: A peer's part holds for one session, and an observer answers from what it heard
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Bob   | yes      | yes      |
    And a session "clinic" with:
      | peer  | observed |
      | Alice | no       |
    When Alice says "I ship compilers for a living" in "job"
    And Alice says "I am being treated for asthma" in "clinic"
    And Alice says "I bake rye bread every Sunday" in "home"
    Then the memory of Alice contains all of "compilers" and "rye"
    But the memory of Alice does not contain "asthma"
    And Bob's memory of Alice does not contain "rye"
    And Bob's memory of Alice searched for "rye bread" does not contain "rye"
    When I ask Bob "What does she bake, and what does she do for a living?" about Alice
    Then the reply contains "compiler"
    But the reply does not contain "rye"

  Scenario: A fact is kept under the peer who said it, and observing goes one way
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Carol | yes      | no       |
      | Bob   | yes      | yes      |
    When these messages are posted in "job":
      | peer  | message                       |
      | Alice | I ship compilers for a living |
      | Carol | I restore harpsichords        |
      | Bob   | I keep bees on the roof       |
      | Alice | I live in the city of Tallinn |
    Then Bob's memory of Alice contains all of "compilers" and "Tallinn"
    But Bob's memory of Alice does not contain any of "harpsichord" or "bees"
    And Bob's memory of Alice searched for "harpsichords" does not contain "harpsichord"
    And Bob's memory of Carol contains "harpsichord"
    But Bob's memory of Carol does not contain "compilers"
    And the memory of Bob contains "bees"
    But the memory of Bob does not contain "compilers"
    And Alice's memory of Bob is empty
