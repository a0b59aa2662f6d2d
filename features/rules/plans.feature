@rules @plans
Feature: The hub reads tasks out of what the agents write

  Background:
    Given a team of Architect and Backend
    And the discussion is limited to 2 rounds

  Rule: A plan's lines become tasks

    Background:
      Given the model answers during planning:
        """
        ## Plan
        - Task 1: @Backend - Export the orders
        - Task 2: @Architect - Design the archive
        - Task 3: @Backend - Fill the archive
          - depends: 1, 2

        I agree. Over to {others} now.
        """
      When I ask the team to "archive the old orders"

    @single-task
    Scenario: Each task line is one task, in the order written
      Then the plan has 3 tasks
      And the title of task 1 contains "Export the orders"
      And the title of task 3 contains "Fill the archive"
      And no task title contains any of "depends" or "Task"
      And every task is pending
      And the collaboration has:
        | plan.status | proposed |

    @task-owners
    Scenario: A task belongs to the agent that its line names
      Then task 1 belongs to Backend
      And task 2 belongs to Architect
      And Backend owns 2 tasks
      And no task title contains "@"

    @plan-parsing
    Scenario: A task depends on those that its line names, and on no other
      Then task 3 depends on task 1
      And task 3 depends on task 2
      And task 2 does not depend on task 1

  Rule: A plan may be written in several ways

    # The hub also takes the start of a task's random id, which a short number could be.
    @plan-parsing
    Scenario: Dependencies have several spellings, and one on no task is dropped
      Given the model answers during planning:
        """
        ## Plan
        1. @Backend: Export the orders
        2. @Architect: Design the archive with @Backend
           after: 1
        3. @Backend: Fill the archive
           blocked by: Task 2
        4. @Architect: Check the archive
           Depends: 3, 999999999

        I agree. Over to {others} now.
        """
      When I ask the team to "archive the old orders"
      Then the plan has 4 tasks
      And task 2 belongs to Architect
      And task 2 depends on task 1
      And task 3 depends on task 2
      And task 3 does not depend on task 1
      And task 4 depends on task 3
      And task 4 does not depend on task 1

    @plan-parsing
    Scenario: A task may be a heading, with its owner beside it or below it
      Given the model answers during planning:
        """
        I agree, and {others} may want to check this.

        ### Task 1: Export the orders (@Backend)
        ### Task 2: Design the archive
        Owner: @Architect
        depends: 1
        """
      When I ask the team to "archive the old orders"
      Then the plan has 2 tasks
      And task 1 belongs to Backend
      And task 2 belongs to Architect
      And task 2 depends on task 1

    @task-owners
    Scenario: A long task gets a short title and keeps its text, and nobody is made its owner
      Given the model answers during planning:
        """
        ## Plan
        - Task 1: Export every order that was placed before the shop moved to its new warehouse, and keep the receipts

        I agree. Over to {others} now.
        """
      When I ask the team to "archive the old orders"
      Then the plan has 1 task
      And the title of task 1 is between 70 and 83 characters long
      And every task text contains "keep the receipts"
      And no task has an owner

  Rule: A plan has at most 25 tasks

    @single-task
    Scenario: The tasks past the limit are dropped
      Given the model answers during planning:
        """
        I agree with {others} that we should go batch by batch.
        - Task 1: @Backend - Export batch 1
        - Task 2: @Backend - Export batch 2
        - Task 3: @Backend - Export batch 3
        - Task 4: @Backend - Export batch 4
        - Task 5: @Backend - Export batch 5
        - Task 6: @Backend - Export batch 6
        - Task 7: @Backend - Export batch 7
        - Task 8: @Backend - Export batch 8
        - Task 9: @Backend - Export batch 9
        - Task 10: @Backend - Export batch 10
        - Task 11: @Backend - Export batch 11
        - Task 12: @Backend - Export batch 12
        - Task 13: @Backend - Export batch 13
        - Task 14: @Backend - Export batch 14
        - Task 15: @Backend - Export batch 15
        - Task 16: @Backend - Export batch 16
        - Task 17: @Backend - Export batch 17
        - Task 18: @Backend - Export batch 18
        - Task 19: @Backend - Export batch 19
        - Task 20: @Backend - Export batch 20
        - Task 21: @Backend - Export batch 21
        - Task 22: @Backend - Export batch 22
        - Task 23: @Backend - Export batch 23
        - Task 24: @Backend - Export batch 24
        - Task 25: @Backend - Export batch 25
        - Task 26: @Backend - Export batch 26
        """
      When I ask the team to "archive the old orders"
      Then the plan has 25 tasks
      And the title of task 25 contains "batch 25"

  Rule: A plan needs no heading

    @plan-heading
    Scenario: Two task lines in the middle of a remark are a plan
      Given the model answers during planning:
        """
        I agree with {others} that we could start like this:
        - Task 1: @Backend - Export the orders
        - Task 2: @Architect - Design the archive
        """
      And the model answers "I agree." during planning
      When I ask the team to "archive the old orders"
      Then the plan has 2 tasks

    @task-owners
    Scenario: Tasks that were offered one by one are gathered when planning ends
      Given the model answers for Backend during planning:
        """
        I agree with {others}, and offer this:
        - Task 1: @Backend - Export the orders
        """
      And the model answers for Architect during planning:
        """
        I agree with {others}, and offer this:
        - Task 2: @Architect - Design the archive
        """
      When I ask the team to "archive the old orders"
      Then the collaboration reaches the reviewing phase
      And the plan has 2 tasks
      And Backend owns 1 task
      And Architect owns 1 task

  Rule: A revision is a new version

    @plan-versions
    Scenario: A different plan replaces the first, and the same plan again is no new version
      Given the model answers during planning:
        """
        ## Plan
        - Task 1: @Backend - Export the orders
        - Task 2: @Architect - Design the archive
        - Task 3: @Backend - Print the orders
        """
      And the model answers during planning:
        """
        ## Plan
        - Task 1: @Backend - Copy the orders
        - Task 2: @Architect - Check the copy
        """
      When I ask the team to "archive the old orders"
      Then the discussion ends without agreement
      And the discussion has at least 4 turns
      And the plan is at version 2
      And the plan has 2 tasks
      And the plan with its task titles does not contain "Export"
      And the collaboration has:
        | plan.edit_history[*].version                     | [1, 2] |
        | contains(plan.edit_history[0].content, 'Export') | true   |

    @plan-versions
    Scenario: The revised plan replaces the first
      When I ask the team to "archive the old orders"
      Then the plan is at version 1
      And the plan has 2 tasks
      And the collaboration stays in the reviewing phase
      When I ask for the plan to be revised with "rehearse a restore"
      Then the plan is at version 2
      And the plan has 3 tasks
      And the title of task 3 contains "rehearse a restore"

  @cycle-check
  Rule: Tasks may not wait for each other in a circle

    Scenario: A circle in a runbook is refused
      When I try to submit a runbook with these tasks:
        | owner     | task               | after |
        | Architect | Design the archive | 2     |
        | Backend   | Fill the archive   | 1     |
      Then the hub refuses with "cycle"

    Scenario: A longer circle and a task that waits for itself are refused, but two paths to one task are not
      When I try to submit a runbook with these tasks:
        | owner   | task               | after |
        | Backend | Export the orders  |       |
        | Backend | Design the archive | 1, 4  |
        | Backend | Fill the archive   | 2     |
        | Backend | Check the archive  | 3     |
      Then the hub refuses with "cycle"
      When I try to submit a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Export the orders | 1     |
      Then the hub refuses
      When I submit a runbook with these tasks:
        | owner   | task               | after |
        | Backend | Check the archive  | 2, 3  |
        | Backend | Design the archive | 4     |
        | Backend | Fill the archive   | 4     |
        | Backend | Export the orders  |       |
      Then task 1 depends on task 3

    Scenario: A circle in a discussed plan is reported
      Given the model answers during planning:
        """
        ## Plan
        - Task 1: @Architect - Design the archive
          - depends: 2
        - Task 2: @Backend - Fill the archive
          - depends: 1

        I agree. Over to {others} now.
        """
      When I ask the team to "archive the old orders"
      Then the plan has 0 tasks
      And the hub announces "cycle"
