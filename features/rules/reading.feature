@rules @reading
Feature: The finer points of how the hub reads a plan and a report

  Background:
    Given the hub is the full Neural Junkie
    And a team of Architect and Backend

  Rule: A plan is found by its heading or its task lines

    Background:
      Given the discussion is limited to 1 round

    Scenario Outline: Under a heading, one task is a plan
      Given the model answers during planning:
        """
        Here is my idea, {others}.
        <heading>
        * task 1: @Backend - Export the orders
        """
      And the model answers "Let me see." during planning
      When I ask the team to "archive the old orders"
      Then the plan has 1 task
      And the title of task 1 is exactly "Export the orders"
      And the plan does not contain any of "my idea", "Let me see"

      Examples:
        | heading                 |
        | # Project Plan          |
        | ### Implementation Plan |
        | #### Proposed Plan      |
        | ## Tasks                |

    Scenario: Without one, a single task line is only gathered with the talk when planning ends
      Given the model answers during planning:
        """
        Here is my idea, {others}.
        - Task 1: @Backend - Export the orders
        """
      And the model answers "Let me see." during planning
      When I ask the team to "archive the old orders"
      Then the plan contains all of "my idea" and "Let me see"
      And the plan has 1 task
      And no notice from the hub contains "Updated collaboration plan"
      And the collaboration has:
        | plan.version | 1        |
        | plan.status  | proposed |

    Scenario: A new text without tasks keeps the tasks of the old one
      Given the model answers during planning:
        """
        Here is my idea, {others}.
        ## Plan
        - Task 1: @Backend - Export the orders
        """
      And the model answers during planning:
        """
        ## Plan
        We do it on Friday.
        """
      When I ask the team to "archive the old orders"
      Then the plan is at version 2
      And the plan contains "on Friday"
      And the title of task 1 contains "Export the orders"

    Scenario: Owners and dependencies are read with care
      Given the model answers during planning:
        """
        Here is my idea, {others}.
        ## Plan
        - Task 1: @Nobody - Export the orders with @Backend
        - Task 2: @Backend
        - Task 3: @Architect - Design the archive

          * BLOCKED-BY: 1, task-1
        - Task 4: @Architect - Fill the archive
          - depends: 1
          - after: 2
        - Task 5: @Architect - Check the archive
          It may take a while.
          depends: 1
        ### Task 6: Draw the archive
        ### Task 7: Paint the archive (@Backend)
        With advice from @Architect
        """
      And the model answers "Let me see." during planning
      When I ask the team to "archive the old orders"
      Then the plan has 6 tasks
      And task 1 belongs to Backend
      And task 3 depends on task 1
      And task 3 depends on task 2
      And task 4 does not depend on task 1
      And task 6 belongs to Backend
      And the collaboration has:
        | tasks[0].title         | Export the orders with |
        | tasks[1].dependencies  | ["{task 1}"]           |
        | tasks[4].assigned_name |                        |
        | tasks[5].title         | Paint the archive      |

  Rule: A report sets the status of tasks

    Background:
      Given a team of Backend
      And a runbook with these tasks:
        | owner   | task               |
        | Backend | Export the orders  |
        | Backend | Design the archive |

    Scenario Outline: A status counts as a line of its own, and otherwise as words
      Given the model answers "<words>" during a task
      When I approve the plan
      And I confirm the workspace
      Then the hub announces "Design the archive is now <status>"

      Examples:
        | words                                             | status    |
        | The work is completed.                            | completed |
        | I am stuck, so no TASK_STATUS: completed          | blocked   |
        | TASK_STATUS: completed would be a lie: I am stuck | blocked   |
        | TASK_STATUS : pending                             | pending   |
        | I started, and now it is done.                    | completed |

    Scenario Outline: A line about another task can end the work, in several spellings
      Given the model answers "TASK_STATUS: blocked" during a task
      And the model answers during a task:
        """
        Task 3 - done
        <line>
        TASK_STATUS: completed
        """
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase

      Examples:
        | line                            |
        | - task 1 (the export): Complete |
        | * Task 1 → completed            |

    Scenario: A line about a completed task leaves its result alone
      Given the model answers "It is done, with 4250 rows." during a task
      And the model answers during a task:
        """
        Task 1 - done
        TASK_STATUS: blocked
        """
      When I approve the plan
      And I confirm the workspace
      Then task 2 is blocked
      And the collaboration has:
        | tasks[0].output | It is done, with 4250 rows. |

    Scenario: A report of progress is not kept as a result
      Given the model answers "I am working on it." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 2 is in progress
      And the collaboration does not have:
        | tasks[1].output | I am working on it. |
