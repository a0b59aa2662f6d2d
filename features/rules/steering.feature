@rules @steering
Feature: I can steer a runbook's work, by hand and by its settings

  Background:
    Given the hub is the full Neural Junkie
    And a runbook with these tasks:
      | owner   | task              | after |
      | Backend | Export the orders |       |
      | Backend | Fill the archive  | 1     |
      | Backend | Check the archive | 2     |

  Rule: I can act on one task

    Background:
      Given the model answers "I have made a start." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 1 is in progress

    Scenario Outline: A task that I complete or skip releases the next, and no other
      When I <action> task 1
      Then task 2 is in progress
      And the collaboration has:
        | tasks[*].status                     | ["completed", "in_progress", "pending"] |
        | contains(tasks[0].output, '<note>') | true                                    |
      And task 1 has been handed out 1 time
      And task 3 has not been handed out

      Examples:
        | action   | note     |
        | complete | complete |
        | skip     | skipped  |

    Scenario: A task that changes hands starts afresh, and goes to its new owner
      When I give task 1 to Platform
      Then task 1 belongs to Platform
      And task 2 belongs to Backend
      And the collaboration has:
        | tasks[0].status                              | pending |
        | tasks[0].assigned_to == tasks[1].assigned_to | false   |
      And the collaboration does not have:
        | tasks[0].prompt_dispatched | true |
      When I resend task 1
      Then task 1 has been handed out 2 times
      And some message of type "collaboration_task" contains "@Platform -- Your assigned task"
      And task 2 has not been handed out

    Scenario: A completed task that changes hands stays completed
      When I complete task 1
      And I give task 1 to Platform
      Then task 1 belongs to Platform
      And task 1 is completed

    Scenario: Resuming the plan sends again what is under way, but not what is done or must wait
      When I complete task 1
      Then task 2 is in progress
      When I send the command "/resume-plan {collaboration}"
      Then task 2 has been handed out 2 times
      And task 1 has been handed out 1 time
      And task 3 has not been handed out

    Scenario: Confirming the workspace twice sends nothing twice
      When I give task 1 to Backend
      And I confirm the workspace
      Then task 1 has been handed out 1 time

    Scenario: While the work is paused nothing goes out
      When I pause the work
      And I complete task 1
      And I send the command "/resume-plan {collaboration}"
      Then task 2 has not been handed out
      When I resume the work
      And I send the command "/resume-plan {collaboration}"
      Then task 2 has been handed out

    Scenario: The status command shows each task as it stands
      When I complete task 1
      Then task 2 is in progress
      When I send the command "/collab-status {collaboration}"
      Then the reply contains "Phase: executing"
      And the reply contains "✅ Task 1: Export the orders (assigned to @Backend) - completed"
      And the reply contains "🔄 Task 2: Fill the archive (assigned to @Backend) - in_progress"
      And the reply contains "⬜ Task 3: Check the archive (assigned to @Backend) - pending"

  Rule: Closing it by hand keeps what was done

    Background:
      Given the model answers "The export is done." during a task
      And the model answers "I am stuck without a key." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 2 is blocked

    Scenario: Only open tasks are named, and only those without a result are marked as closed
      When I try to send the command "/complete-collab {collaboration}"
      Then the hub refuses with "Fill the archive"
      And the hub does not refuse with "Export the orders"
      When I send the command "/complete-collab {collaboration} --force"
      Then the collaboration has:
        | phase                | completed                                                              |
        | discussion.status    | converged                                                              |
        | session_recap_status | complete                                                               |
        | tasks[*].output      | ["The export is done.", "I am stuck without a key.", "Closed by user"] |
      And some notice from the hub contains all of "Closed by user" and "3/3 tasks done"
      And some message of type "collaboration_recap" matches "\[completed\] Export the orders.*\s+Output: The export is done"
      When I send the command "/complete-collab {collaboration}"
      Then the reply contains "already completed"
      When I try to send the command "/collab-task-done {collaboration} 1"
      Then the hub refuses with "completed"

    Scenario: Marking the last open task as done ends the work
      When I send the command "/collab-task-done {collaboration} 3"
      Then the collaboration has:
        | tasks[*].status | ["completed", "blocked", "completed"] |
      And the collaboration stays in the executing phase
      When I send the command "/collab-task-done {collaboration} 2"
      Then the collaboration reaches the completed phase

    Scenario: Resuming the plan sends a blocked task again
      When I send the command "/resume-plan {collaboration}"
      Then task 2 has been handed out 2 times

  Rule: The runbook's policy says what a blocked task does to the rest

    Background:
      Given the model answers "TASK_STATUS: blocked" during a task

    Scenario: It can stop the whole run
      When I edit the runbook with:
        | execution_policy | {"blocked_upstream_policy": "fail_run"} |
      And I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the cancelled phase
      And the hub announces "Run stopped"
      And task 2 has not been handed out

    Scenario: It can be passed over, which marks only the tasks that waited for it
      When I edit the runbook with:
        | execution_policy | {"blocked_upstream_policy": "skip_branch"} |
      And I approve the plan
      And I confirm the workspace
      Then the collaboration has:
        | tasks[?skipped_due_to_blocked].title | ["Fill the archive"] |
        | phase                                | executing            |
      When I send the command "/resume-plan {collaboration}"
      Then task 2 has been handed out

    Scenario: Without a policy it does neither
      When I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      And the hub announces "Export the orders is now blocked"
      And the collaboration stays in the executing phase
      And the collaboration does not have:
        | tasks[1].skipped_due_to_blocked | true |

  Rule: The runbook's policy sets limits

    Scenario: A run that would stop at a blocked task goes on while there is none
      When I edit the runbook with:
        | execution_policy | {"blocked_upstream_policy": "fail_run"} |
      And I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase

    Scenario: No more tasks go out together than it allows
      Given the model answers "I have made a start." during a task
      When I edit the runbook with:
        | execution_policy | {"max_concurrent_tasks": 2} |
      And I edit task 2 with:
        | dependencies | [] |
      And I edit task 3 with:
        | dependencies | [] |
      And I approve the plan
      And I confirm the workspace
      Then task 2 is in progress
      And task 3 has not been handed out

    Scenario: A long result is cut short for the next task
      Given the model answers "It is done: 4250 rows, and a receipt for each." during a task
      When I edit the runbook with:
        | execution_policy | {"handoff_max_chars": 21} |
      And I approve the plan
      And I confirm the workspace
      Then every task is completed
      And some message of type "collaboration_task" matches "It is done: 4250 rows\n\.\.\. \(truncated\)"
      And no message of type "collaboration_task" contains "receipt"

    Scenario: The agents may post as many messages as it allows, and no more
      Given the model answers "TASK_STATUS: completed" during a task
      When I edit the runbook with:
        | execution_policy | {"max_execution_messages": 1} |
      And I approve the plan
      And I confirm the workspace
      Then the hub announces "message limit reached"
      And task 1 is completed
      And task 2 is not completed

  Rule: A task can wait for more than the end of another

    Scenario Outline: A condition on the result decides whether it goes out
      Given the model answers "It is done, with 4250 rows." during a task
      And the model answers "I have made a start." during a task
      When I edit task 2 with:
        | dependency_edges | [{"from_task_id": "{task 1}", "condition": <unmet>}] |
      And I edit task 3 with:
        | dependencies     | <after>                                            |
        | dependency_edges | [{"from_task_id": "{task 1}", "condition": <met>}] |
      And I approve the plan
      And I confirm the workspace
      Then task 3 has been handed out
      And task 2 has not been handed out

      Examples:
        | met                                          | unmet                                      | after |
        | {"mode": "on_output", "contains": "4250"}    | {"mode": "on_output", "contains": "empty"} | []    |
        | {"mode": "on_output", "regex": "[0-9]+ row"} | {"mode": "on_output", "regex": "^[0-9]"}   | ["1"] |
        | {"mode": "on_status"}                        | {"mode": "on_status", "status": "blocked"} | []    |
        | {"mode": "always"}                           | {"mode": "by chance"}                      | []    |
        | {"mode": "on_output"}                        | {"mode": "on_output", "regex": "("}        | []    |

    Scenario Outline: A condition holds it back, also without a plain dependency
      Given the model answers "I have made a start." during a task
      When I edit task 2 with:
        | dependencies     | []                                                              |
        | dependency_edges | [{"from_task_id": "{task 1}", "condition": {"mode": "<mode>"}}] |
      And I approve the plan
      And I confirm the workspace
      Then task 1 is in progress
      And task 2 has not been handed out

      Examples:
        | mode      |
        | always    |
        | on_status |
        | on_output |

    Scenario Outline: A group waits for any of its tasks, or for all
      Given the model answers "I have made a start." during a task
      When I edit task 3 with:
        | dependencies      | []                                                         |
        | dependency_groups | [{"mode": "<mode>", "task_ids": ["{task 1}", "{task 2}"]}] |
      And I approve the plan
      And I confirm the workspace
      Then task 1 is in progress
      And task 3 has not been handed out
      When I complete task 1
      Then task 2 is in progress
      And task 3 <after one> handed out
      When I complete task 2
      Then task 3 has been handed out 1 time

      Examples:
        | mode | after one    |
        | any  | has been     |
        | all  | has not been |

    Scenario: A group heeds the conditions on its tasks, and an empty group holds nothing back
      Given the model answers "It is done, with 4250 rows." during a task
      When I edit task 2 with:
        | dependency_groups | [{"mode": "any", "task_ids": []}, {"mode": "all", "task_ids": ["{task 1}"]}]           |
        | dependency_edges  | [{"from_task_id": "{task 1}", "condition": {"mode": "on_output", "contains": "4250"}}] |
      And I approve the plan
      And I confirm the workspace
      Then every task is completed

  Rule: A task can wait for my approval

    Background:
      When I edit task 1 with:
        | options | {"requires_approval": true} |

    Scenario: A task that I have approved is handed out
      Then the collaboration has:
        | tasks[?awaiting_approval].title | ["Export the orders"] |
      When I approve task 1
      Then the collaboration does not have:
        | tasks[0].awaiting_approval | true |
      When I approve the plan
      And I confirm the workspace
      Then every task is completed

    Scenario: A task that waits for my approval is not handed out
      When I approve the plan
      And I confirm the workspace
      Then task 1 has not been handed out

  Rule: An action is a task that the hub carries out itself

    Scenario: One that succeeds releases the next task, and troubles no agent
      When I edit task 1 with:
        | kind   | action               |
        | action | {"type": "mcp_tool"} |
      And I approve the plan
      And I confirm the workspace
      Then every task is completed
      And task 1 has not been handed out
      And task 2 has been handed out 1 time
      And the collaboration has:
        | contains(tasks[0].output, 'mcp_tool') | true |

    Scenario Outline: One that cannot be carried out is blocked, and says why
      When I edit task 1 with:
        | kind   | action             |
        | action | {"type": "<type>"} |
      And I approve the plan
      And I confirm the workspace
      Then task 1 is blocked
      And the hub announces "<reason>"
      And no task has been handed out

      Examples:
        | type       | reason              |
        | dance      | unknown action type |
        | http_get   | requires url        |
        | webhook    | requires url        |
        | web_search | requires query      |
        | sms        | disabled            |
