@learning
Feature: What I teach is kept until I take it back

  Background:
    Given learning is switched on

  @learning-save-and-list
  Scenario: A learning is listed until I forget it
    When I teach Backend "Wrap errors with their cause" as a "workflow"
    And I teach Backend "Prefer table-driven tests"
    Then 2 learnings are listed for Backend
    And no learning is listed for Architect
    When I forget the learning "table-driven"
    Then 1 learning is listed for Backend
    And every learning contains "Wrap errors"

  @learning-query
  Scenario: A search finds what is to the point
    The hub gives an agent's five nearest learnings, however far they are, so it takes six to see a choice.

    When I teach Backend "Name branches after their ticket"
    And I teach Backend "Wrap errors with their cause"
    And I teach Backend "Prefer table-driven tests"
    And I teach Backend "Log to standard output"
    And I teach Backend "Indent with tabs"
    And I teach Backend "Keep migrations reversible"
    And I search the learnings for "migrations" for Backend
    Then the search finds at most 5 learnings
    And some search result contains "reversible"

  @learning-global-scope
  Scenario: Only a global learning reaches another agent
    When I teach Backend "Write dates as year, month, day" in the global scope
    And I teach Backend "Store dates in UTC"
    And I search the learnings for "dates" for Architect
    Then some search result contains "year, month, day"
    And no search result contains "UTC"

  @learning-export-import
  Scenario: An import restores what is missing, and repeats nothing
    When I teach Assistant "Answer in short sentences"
    And I teach Assistant "Use metric units"
    And I export my learnings
    And I forget the learning "metric"
    And I import the exported learnings
    Then the import adds 1 learning
    And the import skips 1 learning
    And some learning for Assistant contains "metric"

  @learning-expert-context
  Scenario: One learning is too little to tune a model on
    When I teach Architect "Draw the data flow first"
    Then Architect is not ready to be tuned
    And the name of Architect's tuned model is not empty

  @learning-opt-in
  Scenario: Nothing is saved while learning is off
    Given learning is switched off
    When I try to teach Backend "Prefer small commits"
    Then the hub refuses with "learning"
