@rules @runbooks
Feature: I can edit a runbook until it starts

  Background:
    Given a team of Architect and Backend
    And a runbook with these tasks:
      | owner   | task              | after |
      | Backend | Export the orders |       |
      | Backend | Fill the archive  | 1     |
      | Backend | Check the archive |       |

  Rule: An edit changes what it names, and nothing else

    Scenario: A new title leaves the goal, the team and the tasks
      When I edit the runbook with:
        | title | The archive |
      Then the collaboration has:
        | title                              | The archive |
        | contains(description, 'Carry out') | true        |
        | length(agents)                     | 2           |
        | length(tasks)                      | 3           |
        | phase                              | reviewing   |
      When I edit the runbook with:
        | description      | Keep the old orders              |
        | graph_layout     | {"{task 1}": {"x": 10, "y": 20}} |
        | execution_policy | {"handoff_max_chars": 500}       |
      And I edit task 1 with:
        | title | Copy the orders |
      Then the collaboration has:
        | title                              | The archive         |
        | description                        | Keep the old orders |
        | values(graph_layout)[0].y          | 20                  |
        | execution_policy.handoff_max_chars | 500                 |
        | tasks[0].title                     | Copy the orders     |
        | tasks[1].title                     | Fill the archive    |
      And task 2 depends on task 1

    Scenario: New tasks replace the old, and each gets an id, a kind and a status
      When I edit the runbook with:
        | tasks | [{"title": "Draw it"}, {"title": "Build it", "dependencies": ["1", "task 1", "nothing"]}] |
      Then the collaboration has:
        | tasks[*].title        | ["Draw it", "Build it"] |
        | tasks[*].status       | ["pending", "pending"]  |
        | tasks[*].kind         | ["agent", "agent"]      |
        | tasks[1].dependencies | ["{task 1}"]            |

    Scenario: The work follows the edited tasks
      Given the model answers "TASK_STATUS: blocked" during a task
      When I edit task 2 with:
        | description       | Use the cellar |
        | dependencies      | []             |
        | prompt_dispatched | true           |
      And I edit task 1 with:
        | dependencies | ["{task 2}"] |
      And I approve the plan
      And I confirm the workspace
      Then task 2 is blocked
      And task 1 has not been handed out
      And some prompt matches "Your assigned task:\s+\*\*Fill the archive\*\*\s+Use the cellar"

    Scenario: The tasks past the 25th are dropped
      When I edit the runbook with:
        | tasks | [{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{"title": "Last"},{}] |
      Then the plan has 25 tasks
      And the title of task 25 contains "Last"

  Rule: A bad edit is refused, and the tasks stay as they were

    Scenario Outline: Tasks may not wait in a circle
      When I try to edit task 1 with:
        | title        | Copy the orders |
        | dependencies | ["<after>"]     |
      Then the hub refuses with "<reason>"
      And the title of task 1 contains "Export"
      And task 1 does not depend on task 2

      Examples:
        | after    | reason            |
        | {task 2} | cycle             |
        | {task 1} | depends on itself |

    Scenario: An agent that does not exist cannot join
      When I try to edit the runbook with:
        | agent_ids | ["nobody"] |
      Then the hub refuses with "not found"
      And the collaboration has:
        | length(agents) | 2 |

    Scenario Outline: Once it is approved or cancelled, it is too late
      When I <action>
      And I try to edit task 1 with:
        | title | Copy the orders |
      Then the hub refuses with "<phase>"
      And the title of task 1 contains "Export"
      When I try to start the runbook
      Then the hub refuses with "<phase>"
      When I try to submit the runbook
      Then the hub refuses with "<phase>"
      And the collaboration is in the <phase> phase

      Examples:
        | action                   | phase     |
        | approve the plan         | executing |
        | cancel the collaboration | cancelled |

    Scenario: A discussed plan is no runbook
      When I cancel the collaboration
      And I ask the team to "choose a queue"
      Then the collaboration reaches the reviewing phase
      When I try to edit the runbook with:
        | title | The archive |
      Then the hub refuses with "not a runbook"
      When I try to start the runbook
      Then the hub refuses with "not a runbook"
      When I try to submit the runbook
      Then the hub refuses with "not a runbook"

  Rule: A runbook is submitted once, and started once

    Scenario: Starting it approves it, and the work still waits for the workspace
      When I try to submit the runbook
      Then the hub refuses with "draft"
      When I start the runbook
      Then the collaboration has:
        | phase                           | executing |
        | plan.status                     | approved  |
        | length(discussion.participants) | 1         |
      And no task has been handed out
      When I send the command "/ack-collab-workspace {collaboration}"
      Then every task is completed

    Scenario: A draft with no tasks takes up no room
      Given the hub is the full Neural Junkie
      And 1 other collaboration is executing
      When I try to submit a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Export the orders | 1     |
      Then the hub refuses
      When I ask the team to "choose a queue"
      Then the collaboration reaches the planning phase

  Rule: Every task has an owner when the work begins

    Scenario Outline: Tasks without one are shared out in turn, and the others keep theirs
      When I edit task 1 with:
        | assigned_to   |  |
        | assigned_name |  |
      And I edit task 3 with:
        | assigned_to   |  |
        | assigned_name |  |
      Then Backend owns 1 task
      When I <action>
      Then task 2 belongs to Backend
      And Backend owns 2 tasks
      And Architect owns 1 task

      Examples:
        | action            |
        | approve the plan  |
        | start the runbook |

    Scenario: With no tasks at all, each agent gets a share of the goal
      When I edit the runbook with:
        | tasks | [] |
      And I approve the plan
      Then the plan has 2 tasks
      And Backend owns 1 task
      And Architect owns 1 task
      And every task text contains "Check the archive"
      And every task is pending

    Scenario: The hub suggests the agent whose field fits, or nobody
      Then the hub suggests Backend for the task "Build the GraphQL server"
      And the hub suggests Architect for the task "Patch the OWASP vulnerability"
      And the hub does not suggest Backend for the task "Water the plants"
      And the hub does not suggest Architect for the task "Water the plants"

    Scenario: Of two agents that fit alike, it suggests the one with less to do
      Then the hub suggests Architect for the task "Patch the CVE on the server"
