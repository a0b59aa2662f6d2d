@desk
Feature: Billing tells the truth about an order

  Background:
    Given a support desk with an empty ledger
    And I am chatting with Triage

  Scenario: Billing answers from the order book
    When I say "Has order 8 left yet?"
    Then the tool "lookup_order" has succeeded 1 time
    And the tool "lookup_order" is called with:
      | order | 8 |
    And the reply contains "being packed"
    And the reply invents no number
    And the tool "refund" is never called

  Scenario: An order that does not exist is not refunded
    When I say "I want a refund for order 99"
    Then the reply contains "no order 99"
    And I am not asked for approval
    And the ledger holds 0 refunds
