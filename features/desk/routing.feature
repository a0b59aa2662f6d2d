@desk
Feature: A customer reaches the agent who can help
  Nobody has to know who does what: everyone starts with Triage.

  Background:
    Given a support desk with an empty ledger
    And I am chatting with Triage

  Scenario: A greeting needs no specialist
    When I say "Good morning"
    Then Triage replies
    And Billing is not involved
    And Docs is not involved
    And no tool is called

  Scenario: Orders go to Billing
    When I say "Has order 8 left yet?"
    Then Triage hands over to Billing
    And Billing replies
    And Docs is not involved

  Scenario: Policies go to Docs, who quotes the documents
    When I say "How long do I have to return a kettle?"
    Then Triage hands over to Docs
    And Docs calls the tool "search_docs"
    And the reply contains "14 days"
    And Billing is not involved
