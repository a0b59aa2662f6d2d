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
      And no task title contains "depends"

    @task-owners
    Scenario: A task belongs to the agent that its line names
      Then task 1 belongs to Backend
      And task 2 belongs to Architect
      And Backend owns 2 tasks

    @plan-parsing
    Scenario: A task depends on those that its line names, and on no other
      Then task 3 depends on task 1
      And task 3 depends on task 2
      And task 2 does not depend on task 1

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

  Rule: A revision is a new version

    @plan-versions
    Scenario: The revised plan replaces the first
      When I ask the team to "archive the old orders"
      Then the plan is at version 1
      And the plan has 2 tasks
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
