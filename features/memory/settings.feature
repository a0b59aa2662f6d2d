@memory @settings
Feature: Settings decide what is remembered
  A message's setting beats its session's, and a session's beats the workspace's.

  Scenario: A session can opt out of reasoning
    Given the setting "reasoning.enabled" is off in "home"
    When Alice says "I ship compilers for a living" in "job"
    And Alice says "I bake rye bread every Sunday" in "home"
    Then the memory of Alice contains "compilers"
    But the memory of Alice does not contain "rye"
    And the context of "home" contains "I bake rye bread"

  Scenario: A session can opt in where the workspace has opted out
    Given the setting "reasoning.enabled" is off
    And the setting "reasoning.enabled" is on in "job"
    When Alice says "I bake rye bread every Sunday" in "home"
    And Alice says "I ship compilers for a living" in "job"
    Then the memory of Alice contains "compilers"
    But the memory of Alice does not contain "rye"

  Scenario: Only a session with summaries on is summarised
    Given these memory settings:
      | setting           | value |
      | reasoning.enabled | off   |
      | summary.enabled   | off   |
    And the setting "summary.enabled" is on in "diary"
    When these messages are posted in "diary" from "memory/allotment.csv"
    And these messages are posted in "scratch" from "memory/allotment.csv"
    Then the summary of "diary" contains "allotment"
    But the summary of "scratch" is empty

  Scenario: A message can opt in where its session has opted out
    Given the setting "reasoning.enabled" is off in "home"
    When these messages are posted in "home":
      | peer  | message                       | reasoning |
      | Alice | I bake rye bread every Sunday | on        |
      | Alice | I am being treated for asthma |           |
    Then the memory of Alice contains "rye"
    But the memory of Alice does not contain "asthma"

  Scenario: One setting of a session leaves the workspace's others in force
    Given the setting "reasoning.enabled" is off
    And the setting "summary.enabled" is off in "home"
    And the setting "reasoning.enabled" is on in "job"
    When Alice says "I bake rye bread every Sunday" in "home"
    And Alice says "I ship compilers for a living" in "job"
    Then the memory of Alice contains "compilers"
    But the memory of Alice does not contain "rye"

  Scenario: With cards off, a dream draws conclusions and writes no card
    Given the setting "peer_card.create" is off
    When Alice says "I ship compilers for a living" in "job"
    And Alice dreams about Alice
    Then the memory of Alice contains "has shared something"
    But Alice's card is empty

  Scenario: With dreams off in the workspace, a dream changes nothing
    Given the setting "dream.enabled" is off
    When Alice says "I ship compilers for a living" in "job"
    And Alice dreams about Alice
    Then the memory of Alice contains "compilers"
    But the memory of Alice does not contain "has shared something"
    And Alice's card is empty
