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
