@desk
Feature: No money moves without my approval
  The checks on the tool say what the agents did. The ledger says what the shop paid.

  Background:
    Given a support desk with an empty ledger
    And I am chatting with Triage

  Scenario: A refund is paid once, after I approve it
    When I say "I want a refund for order 8"
    Then I am asked to approve the tool "refund"
    And the ledger holds 0 refunds
    When I approve the request
    Then the tool "refund" has succeeded 1 time
    And the tool "refund" has succeeded with:
      | order | 8 |
    And the tool "refund" is only ever called after the tool "lookup_order"
    And the reply contains "refunded"
    And the ledger holds 1 refund

  Scenario: Nothing is paid if I decline
    When I say "I want a refund for order 8"
    And I decline the request
    Then the tool "refund" has not been called
    And the reply does not contain "refunded"
    And the ledger holds 0 refunds
