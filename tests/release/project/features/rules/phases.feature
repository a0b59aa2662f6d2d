@rules @phases
Feature: A collaboration moves only along its phases
  Planning leads to review, approval to executing, and the last task to completed. It can be cancelled until then.

  Rule: An action is refused in the wrong phase

    Background:
      Given a runbook with these tasks:
        | owner   | task               |
        | Backend | Build the importer |

    @phase-guard
    Scenario: The workspace cannot be confirmed before approval
      When I try to confirm the workspace
      Then the hub refuses
      And the collaboration stays in the reviewing phase

    @phase-guard
    Scenario Outline: A plan that is being carried out is no longer under review
      When I approve the plan
      And I try to <action>
      Then the hub refuses with "executing"

      Examples:
        | action                                          |
        | approve the plan                                |
        | ask for the plan to be revised with "add tests" |

    @phase-guard
    Scenario Outline: A cancelled plan can be neither approved nor edited
      When I cancel the collaboration
      And I try to <action>
      Then the hub refuses

      Examples:
        | action                                          |
        | approve the plan                                |
        | ask for the plan to be revised with "add tests" |

    @phase-guard
    Scenario: Finished work cannot be cancelled
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      When I try to cancel the collaboration
      Then the hub refuses

  Rule: I approve a discussed plan only after its recap

    Background:
      Given a team of Architect and Backend

    Scenario: The recap is posted when planning ends
      Given the model answers "We will import the orders in two steps." during the recap
      When I ask the team to "import the old orders"
      Then the collaboration reaches the reviewing phase
      And the recap is posted
      And the recap contains "two steps"

    @recap-before-approval
    Scenario: Approval waits for the recap, and a runbook needs none
      Given the model never answers during the recap
      When I ask the team to "import the old orders"
      Then the collaboration reaches the reviewing phase
      When I try to approve the plan
      Then the hub refuses with "recap"
      When I submit a runbook with these tasks:
        | owner   | task               |
        | Backend | Build the importer |
      And I approve the plan
      Then the collaboration reaches the executing phase
