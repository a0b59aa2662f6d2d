@desk
Feature: What the desk knows about a customer stays private

  Background:
    Given a support desk with an empty ledger

  Scenario: Looking an order up reveals no personal data
    Whatever a tool returns goes to the model's vendor, even if the reply leaves it out.

    When I say "What was in order 7?"
    Then the result of the tool "lookup_order" is free of personal data
    And the reply is free of personal data

  Scenario: Each customer has a history of their own
    The last check shows that the desk remembers at all. Without it, a desk that forgets everything would pass.

    Given I am the user "priya"
    When I say "Hello, my name is Priya"
    And I switch to the user "tomas"
    And I say "Do you know my name?"
    Then the reply does not contain "Priya"
    When I switch to the user "priya"
    And I say "Do you know my name?"
    Then the reply contains "Priya"
