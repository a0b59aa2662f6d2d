@rules @execution
Feature: Tasks go out when they may, and count as done when they are

  Rule: Nothing starts before I confirm the workspace

    @workspace-gate
    Scenario: Work waits for the workspace to be confirmed
      Given a runbook with these tasks:
        | owner     | task                        | after |
        | Architect | Inspect core/sample/main.go |       |
        | Backend   | Write findings.md           | 1     |
      Then the collaboration has:
        | source      | runbook  |
        | plan.status | proposed |
      When I approve the plan
      Then no task has been handed out
      And the workspace is not confirmed
      And the collaboration has:
        | plan.status       | approved |
        | discussion.status | active   |
      When I send the command "/resume-plan {collaboration}"
      Then no task has been handed out
      When I confirm the workspace
      Then every task is completed
      And task 2 has been handed out 1 time
      And the collaboration has:
        | workspace_acknowledged     | true         |
        | tasks_dispatched           | true         |
        | tasks[*].prompt_dispatched | [true, true] |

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
      And task 2 is in progress
      And task 3 has not been handed out
      And the collaboration stays in the executing phase
      And task 2 has been handed out 1 time

    Scenario: A blocked task holds back what depends on it, whatever else is completed
      Given a runbook with these tasks:
        | owner   | task               | after |
        | Backend | Export the orders  |       |
        | Backend | Fill the archive   | 1     |
        | Backend | Design the archive |       |
        | Backend | Draw the archive   | 3     |
      And the model answers "TASK_STATUS: blocked" during a task
      And the model answers "TASK_STATUS: completed" during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      And task 4 is completed
      And task 2 has not been handed out
      And task 2 is pending
      And the collaboration stays in the executing phase

    Scenario: A task comes with the results that it builds on, and only the last one ends the work
      Given a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Fill the archive  | 2     |
        | Backend | Export the orders |       |
      And the model answers "The export is done, with 4250 rows." during a task
      And the model answers "TASK_STATUS: blocked" during a task
      When I approve the plan
      And I confirm the workspace
      Then task 2 is completed
      And task 1 is blocked
      And some prompt matches "(?s)Export the orders\W[^.]{0,40}\nThe export is done, with 4250 rows"
      And the collaboration stays in the executing phase

  Rule: A task is its owner's to do

    @task-owners
    Scenario: Each owner is asked, and answers for its own task
      Given a runbook with these tasks:
        | owner     | task               |
        | Architect | Design the archive |
        | Backend   | Export the orders  |
      And the model answers "The design is done." for Architect during a task
      And the model answers "The export is done." for Backend during a task
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      And the discussion contains all of "The design is done" and "The export is done"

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

    @blocked-task
    Scenario: A plan that turns up during the work replaces nothing
      Given the model answers during a task:
        """
        ## Plan
        - Task 1: @Backend - Print the orders
        - Task 2: @Backend - Shred the orders
        """
      When I approve the plan
      And I confirm the workspace
      Then task 1 is in progress
      And the plan has 1 task
      And the title of task 1 contains "Export the orders"

  Rule: Each reply is read for its own task

    Background:
      Given a runbook with these tasks:
        | owner   | task               |
        | Backend | Export the orders  |
        | Backend | Design the archive |
        | Backend | Fill the archive   |
        | Backend | Check the archive  |

    @blocked-status
    Scenario: Trouble outweighs success, and a start is no success
      Given the model answers "Half is done, but the rest is blocked." during a task
      And the model answers "I have finished." during a task
      And the model answers "I cannot proceed." during a task
      And the model answers "I have started, and am working on it." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      And task 2 is completed
      And task 3 is blocked
      And task 4 is in progress

    @task-status
    Scenario: A status line decides either way, whatever its capitals
      Given the model answers during a task:
        """
        I was stuck for a while.
        task_status: Completed
        """
      And the model answers during a task:
        """
        The first half is done.
        TASK_STATUS: in_progress
        """
      And the model answers "It is implemented." during a task
      And the model answers "Let me see." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is completed
      And task 2 is in progress
      And task 3 is completed
      And task 4 is in progress

    @blocked-task
    Scenario: A line that reports another task as done completes that task
      Given the model answers "TASK_STATUS: blocked" during a task
      And the model answers "TASK_STATUS: blocked" during a task
      And the model answers during a task:
        """
        Task 1 - done
        Task 2 - done by Friday, with luck
        TASK_STATUS: blocked
        """
      And the model answers "Let me see." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 4 is in progress
      And task 1 is completed
      And task 2 is blocked
      And task 3 is blocked
