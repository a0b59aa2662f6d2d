@rules @execution
Feature: Tasks go out when they may, and count as done when they are

  Rule: Nothing starts before I confirm the workspace

    @workspace-gate
    Scenario: Work waits for the workspace to be confirmed
      Given a runbook with these tasks:
        | owner     | task                        | after |
        | Architect | Inspect core/sample/main.go |       |
        | Backend   | Write findings.md           | 1     |
      When I approve the plan
      Then no task has been handed out
      When I confirm the workspace
      Then every task is completed

  @dependency-waves
  Rule: A task waits for all those that it depends on

    Scenario: Independent tasks go out together, and the next wave waits for the slowest
      Given a runbook with these tasks:
        | owner   | task               | after |
        | Backend | Design the archive |       |
        | Backend | Export the orders  |       |
        | Backend | Fill the archive   | 1, 2  |
      And the model answers "TASK_STATUS: completed" during a task
      And the model answers "I have made a start." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is completed
      And task 2 has been handed out
      And task 3 has not been handed out

    Scenario: A blocked task holds back what depends on it
      Given a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Export the orders |       |
        | Backend | Fill the archive  | 1     |
      And the model answers "TASK_STATUS: blocked" during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      And task 2 has not been handed out

  Rule: A task's status is what its owner says

    Background:
      Given a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |

    Scenario Outline: Plain words set the status
      Given the model answers "<words>" during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is <status>

      Examples: Success
        | words         | status    |
        | This is done. | completed |

      @blocked-status
      Examples: Trouble
        | words                     | status  |
        | I am stuck without a key. | blocked |

    @task-status
    Scenario: Work that is not done yet is not completed
      Given the model answers "This is not done yet." during a task
      When I approve the plan
      And I confirm the workspace
      Then Backend speaks
      And task 1 is not completed

    @task-status
    Scenario: A status line outweighs the words around it
      Given the model answers during a task:
        """
        The first half is done.
        TASK_STATUS: blocked
        """
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
