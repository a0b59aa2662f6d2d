@memory @context
Feature: A context is a session's summary and its latest messages

  Background:
    Given these memory settings:
      | setting                            | value |
      | reasoning.enabled                  | off   |
      | summary.messages_per_short_summary | 10    |
    When these messages are posted in "trip":
      | peer  | message                         |
      | Alice | We set out from Lyon at sunrise |
      | Bob   | The second day took us to Turin |
      | Alice | On the third day we saw Milan   |
      | Bob   | The fourth ended in Verona      |
      | Alice | On the fifth we reached Venice  |
      | Bob   | The sixth was spent in Trieste  |
      | Alice | On the seventh we came to Graz  |
      | Bob   | The eighth brought us to Vienna |
      | Alice | On the ninth we stopped in Brno |

  Scenario: A summary is written at the set number of messages, and stands in for them
    Then the summary of "trip" is empty
    When Bob says "The tenth day ended in Prague" in "trip"
    And Alice says "We flew home from Dresden" in "trip"
    Then the summary of "trip" contains "Lyon"
    But the summary of "trip" does not contain "Dresden"
    And the context of "trip" matches "(?s)Summary:.*Alice: We flew home from Dresden"
    But the context of "trip" does not match "(?s)Turin.*Turin"
    And the context of "trip" without a summary matches "(?s)Lyon.*Turin.*Prague.*Dresden"
    But the context of "trip" without a summary does not contain "Summary:"

  Scenario: A context that is cut short keeps the newest messages, in order
    Then the context of "trip" matches "(?s)Lyon.*Vienna.*Brno"
    And the context of "trip" without a summary cut to 30 tokens matches "(?s)Vienna.*Brno"
    But the context of "trip" without a summary cut to 30 tokens does not contain "Venice"
