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
    Scenario: Finished work cannot be cancelled or reopened
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      When I try to cancel the collaboration
      Then the hub refuses
      When I try to approve the plan
      Then the hub refuses
      When I try to ask for the plan to be revised with "add tests"
      Then the hub refuses
      When I try to say "One more thing."
      Then the hub refuses with "closed"
      And the collaboration stays in the completed phase
      And the collaboration is not listed as open
      And the team's folder exists
      And some notice from the hub contains "1/1 tasks done"
      And the collaboration has:
        | discussion.status    | converged |
        | session_recap_status | complete  |

    @phase-guard
    Scenario: A cancelled collaboration stays cancelled, and its channel is closed
      When I approve the plan
      And I cancel the collaboration
      And I try to cancel the collaboration
      Then the hub refuses
      When I try to confirm the workspace
      Then the hub refuses
      When I try to send the command "/complete-collab {collaboration} --force"
      Then the hub refuses with "cancelled"
      When I try to send the command "/collab-task-done {collaboration} 1"
      Then the hub refuses with "cancelled"
      When I try to say "One more thing."
      Then the hub refuses with "closed"
      And the collaboration stays in the cancelled phase
      And no task has been handed out
      And the collaboration is not listed as open
      And the collaboration has:
        | discussion.status | cancelled |

  Rule: I can step in while the work goes on

    Background:
      Given a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Export the orders |       |
        | Backend | Fill the archive  | 1     |
        | Backend | Check the archive | 2     |

    @dependency-waves
    Scenario: A task that I mark as done releases the next, and no other
      Given the model answers "TASK_STATUS: blocked" during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      When I send the command "/resume-plan {collaboration}"
      Then task 2 has not been handed out
      # The hub also takes the start of a task's random id, which a short number could be.
      When I try to send the command "/collab-task-done {collaboration} 999999999"
      Then the hub refuses with "not found"
      When I send the command "/collab-task-done {collaboration} 1"
      Then task 1 is completed
      And task 2 has been handed out
      And task 3 has not been handed out

    @blocked-status
    Scenario: Open tasks keep it from being closed, unless I insist
      Given the model answers "TASK_STATUS: blocked" during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      When I try to send the command "/complete-collab {collaboration}"
      Then the hub refuses with "open"
      And the collaboration stays in the executing phase
      When I send the command "/complete-collab {collaboration} --force"
      Then the collaboration reaches the completed phase
      And every task is completed

    @edit-after-cancel
    Scenario: After a cancel, a late answer releases no further task
      Given the model takes 2 seconds to answer "TASK_STATUS: completed" during a task
      When I approve the plan
      And I confirm the workspace
      Then Backend is thinking
      When I cancel the collaboration
      Then task 2 has not been handed out
      And task 1 is not completed
      And the collaboration stays in the cancelled phase

  @off-topic
  Rule: The closing recap is what the agent answers when it is asked for one

    Background:
      Given the model takes 200 milliseconds to answer "TASK_STATUS: completed" during a task
      And the model answers "The orders are in place." during the recap

    Scenario: Two tasks in a row end with the recap
      Given a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Export the orders |       |
        | Backend | Fill the archive  | 1     |
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      And the recap contains "in place"

    Scenario: A single task ends with the recap
      Given a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      And the recap contains "in place"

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
