@rules @briefing
Feature: The hub keeps a true record of a collaboration, and tells the agents and me what is in it

  Background:
    Given the hub is the full Neural Junkie
    And a team of Architect and Backend

  Rule: It starts as I asked

    Scenario: Before anyone has spoken there is no plan and no vote, and one agent has the floor
      Given the model never answers during planning
      And the discussion is limited to 4 rounds and 9 messages
      When I ask the team to "choose a queue"
      Then the collaboration has:
        | source                         | discussion                                                             |
        | channel                        | collab-{collaboration}                                                 |
        | execution_mode                 | sandbox                                                                |
        | sort(agents[*].role)           | ["Backend Architecture & API Design", "Security Review & Auth Design"] |
        | plan.status                    | draft                                                                  |
        | plan.version                   | 0                                                                      |
        | discussion.status              | active                                                                 |
        | discussion.current_round       | 1                                                                      |
        | discussion.current_turn_index  | 0                                                                      |
        | discussion.turn_budget         | 1                                                                      |
        | discussion.total_message_count | 0                                                                      |
        | discussion.timeout             | 300000000000                                                           |
        | values(discussion.consensus)   | ["undecided", "undecided"]                                             |
      And some notice from the hub contains all of "choose a queue" and "4 rounds, 9 agent messages"
      When I send the command "/resume-plan {collaboration}"
      Then the reply contains "Still planning"
      When I cancel the collaboration
      Then the collaboration has:
        | discussion.status | cancelled |

    Scenario Outline: Options set the budget, within its bounds
      Given the collaboration is started with "<options>"
      When I ask the team to "choose a queue"
      Then the collaboration has:
        | config.max_rounds             | <rounds>   |
        | discussion.max_rounds         | <rounds>   |
        | discussion.max_total_messages | <messages> |

      Examples:
        | options                     | rounds | messages |
        | --rounds 0 --messages 0     | 3      | 20       |
        | --rounds 11 --messages 51   | 10     | 50       |
        | --max-messages 49 -ROUNDS 9 | 9      | 49       |

    Scenario Outline: The title is the goal's first sentence, without mentions and not too long
      When I ask the team to "<goal>"
      Then the collaboration has:
        | title | <title> |

      Examples:
        | goal                                                                              | title                                                                    |
        | choose a queue. Keep it cheap                                                     | choose a queue                                                           |
        | which queue is best? Keep it cheap                                                | which queue is best                                                      |
        | choose a queue for all the orders that were placed before the shop moved to Leeds | choose a queue for all the orders that were placed before the shop mo... |

    Scenario Outline: A command that lacks something says what
      Given I am chatting with Assistant
      When I try to send the command "<command>"
      Then the hub refuses with "<reason>"

      Examples:
        | command                       | reason           |
        | /collaborate --rounds         | needs a number   |
        | /collaborate --messages       | needs a number   |
        | /runbook tidy up              | At least 1 agent |
        | /runbook --fast @Backend tidy | Unknown option   |
        | /revise-plan zzzzzzzz         | Usage            |
        | /approve-plan zzzzzzzz        | not found        |
        | /collab-status zzzzzzzz       | not found        |
        | /approve-file zzzzzzzz        | not found        |

    Scenario: Each agent gets the role of its field
      Given a team of Platform and Backend
      When I ask the team to "choose a queue"
      Then the collaboration has:
        | agents[?agent_type == 'devops'].role | ["Infrastructure & Deployment"] |

    Scenario: With --workspace the first agent is shown the outline of my workspace
      Given the workspace is a copy of "minimal-repo"
      And the outline reads "orders/2009.csv"
      And the collaboration is started with "--workspace"
      When I ask the team to "choose a queue"
      Then some prompt contains all of "WORKSPACE CONTEXT" and "orders/2009.csv"

    Scenario: A draft that is still empty is used again
      When I try to submit a runbook with these tasks:
        | owner   | task              | after |
        | Backend | Export the orders | 1     |
      And I send the command "/collab-status"
      Then the reply contains "Phase: draft"
      When I note "(?<=`)[0-9a-f]{8}(?=`)" in the reply as "id"
      And I submit a runbook with these tasks:
        | owner   | task             |
        | Backend | Fill the archive |
      Then the collaboration has:
        | contains(description, 'Fill the archive') | true |
      When I send the command "/collab-status {id}"
      Then the reply contains "Fill the archive"

  Rule: Planning leaves its traces

    Background:
      Given the discussion is limited to 1 round
      And the model answers during planning:
        """
        Here is my idea, {others}.
        ## Plan
        - Task 1: @Backend - Export the orders
        """
      And the model answers "I have concerns." during planning
      When I ask the team to "choose a queue"
      Then the collaboration reaches the reviewing phase

    Scenario: The record counts the turns, and names who wrote the plan
      Then the collaboration has:
        | discussion.current_round                                 | 1                          |
        | discussion.total_message_count                           | 2                          |
        | length(discussion.messages)                              | 2                          |
        | sort(values(discussion.consensus))                       | ["disagrees", "undecided"] |
        | plan.edit_history[0].editor_name == agents[0].agent_name | true                       |
        | discussion.messages[0].from.id == agents[0].agent_id     | true                       |
        | planning_recap_status                                    | pending                    |
      And the plan does not contain "my idea"
      And some notice from the hub contains "Updated collaboration plan (v1)"
      When I send the command "/collab-status {collaboration}"
      Then the reply contains "Round 1/1 | Messages: 2/20 | Status: budget_exhausted"
      And the reply contains all of "Phase: reviewing", "Plan (v1)" and "Backend Architecture"

    Scenario: Each agent is told the goal, its role, its team and the plan so far
      Then every prompt matches "multi-agent collaboration: .*choose a queue"
      And every prompt contains "Current phase: planning"
      And every prompt matches "Your role: (.+)\n[\s\S]*Role: \1 \(you\)"
      And every prompt contains all of "Role: Backend Architecture" and "Role: Security Review"
      And some prompt matches "CURRENT PLAN \(v1\) ===\n## Plan\n- Task 1"
      And no prompt contains "EXECUTION PHASE"

    Scenario Outline: I can add to either budget, with or without the options' names
      When I send the command "/collab-extend {collaboration} <more>"
      Then the collaboration has:
        | discussion.max_rounds         | <rounds>   |
        | discussion.max_total_messages | <messages> |
      And the reply contains "Status: active"

      Examples:
        | more             | rounds | messages |
        | 2 5              | 3      | 25       |
        | --max-messages 4 | 1      | 24       |

    Scenario: More budget must be a number above zero
      When I try to send the command "/collab-extend {collaboration}"
      Then the hub refuses with "positive"
      When I try to send the command "/collab-extend {collaboration} --rounds 0 --messages 2"
      Then the hub refuses with "--rounds"
      When I try to send the command "/collab-extend {collaboration} --rounds 1 --messages -2"
      Then the hub refuses with "--messages"
      When I try to send the command "/collab-extend {collaboration} 1 2 3"
      Then the hub refuses with "Too many"
      And the collaboration has:
        | discussion.max_rounds | 1                |
        | discussion.status     | budget_exhausted |

    Scenario: A revision begins a new round, with the whole team asked
      Given the model never answers during planning
      When I ask for the plan to be revised with "make it cheaper"
      Then Backend is thinking
      And Architect is thinking
      And the collaboration has:
        | phase                               | planning |
        | discussion.status                   | active   |
        | discussion.current_round            | 2        |
        | discussion.current_turn_index       | 0        |
        | length(discussion.turns_this_round) | 0        |

  Rule: Many words are a vote

    Background:
      Given the discussion is limited to 1 round

    Scenario Outline: Words for the plan
      Given the model answers "<one>, {others}." during planning
      And the model answers "<other>." during planning
      When I ask the team to "choose a queue"
      Then the collaboration has:
        | values(discussion.consensus) | ["agrees", "agrees"] |

      Examples:
        | one                 | other                |
        | Sounds good         | I'm satisfied        |
        | I am satisfied      | No objections        |
        | This works          | The plan looks solid |
        | I approve           | No concerns          |
        | All is well covered | A comprehensive plan |
        | I'm on board        | I am on board        |
        | Agreed              | Let's proceed        |
        | Let's go with this  | Ready to proceed     |

    Scenario Outline: Words against it
      Given the model answers "<one>, {others}." during planning
      And the model answers "<other>." during planning
      When I ask the team to "choose a queue"
      Then the collaboration has:
        | values(discussion.consensus) | ["disagrees", "disagrees"] |

      Examples:
        | one                         | other                           |
        | I'm not sure about it       | I am not sure about it          |
        | We should reconsider        | This won't work                 |
        | This doesn't address it     | It is missing critical parts    |
        | There is a significant risk | I strongly recommend against it |
        | I object to it              | It is problematic               |

  Rule: Agreement closes the discussion

    Scenario: It takes no more budget, and the hub says nothing of limits
      When I ask the team to "choose a queue"
      Then the discussion ends in agreement
      And no notice from the hub contains "limits reached"
      When I try to send the command "/collab-extend {collaboration} --rounds 1"
      Then the hub refuses with "converged"

  Rule: The work is announced, and can be renamed

    Background:
      Given a runbook with these tasks:
        | owner   | task               | after |
        | Backend | Export the orders  |       |
        | Backend | Design the archive |       |
        | Backend | Fill the archive   | 2     |

    Scenario: Resuming a plan that is under review approves it
      When I send the command "/resume-plan {collaboration}"
      Then the reply contains "Task 3: Fill the archive Assigned to: @Backend"
      And the reply contains "Waiting for workspace confirmation"
      And the collaboration has:
        | phase                                      | executing |
        | ends_with(working_directory, id)           | true      |
        | starts_with(discussion.topic, 'Execution') | true      |
      When I try to send the command "/collab-extend {collaboration} --rounds 1"
      Then the hub refuses with "executing"

    Scenario: An owner is told where and how to work, and gets only the results that it needs
      Given the model answers "It is done, with 4250 rows." during a task
      And the model answers "It is done, with 12 shelves." during a task
      And the model answers "TASK_STATUS: completed" during a task
      When I approve the plan
      And I confirm the workspace
      Then the collaboration reaches the completed phase
      And some prompt contains all of "Current phase: executing", "TASK_STATUS: blocked" and "[FILE_CHANGE]"
      And some prompt matches "shared sandbox\):\*\* \S+{collaboration}"
      And some message of type "collaboration_task" contains all of "Fill the archive" and "12 shelves"
      And no message of type "collaboration_task" contains "4250 rows"
      And some message of type "collaboration_recap" contains all of "4250 rows", "12 shelves" and "Execution is complete"
      And some message of type "collaboration_recap" matches "transcript[\s\S]*\]: It is done, with 4250"
      And some prompt contains "SESSION RECAP"
      And Architect does not speak
      And the collaboration has:
        | session_recap_agent_id == tasks[0].assigned_to | true |
      And some notice from the hub matches "3/3 tasks done.*\s+---\s+\w"

    Scenario: During the work, neither a mention nor a vote nor the budget counts
      Given the model answers "I agree, but I am stuck without @Platform." during a task
      When I approve the plan
      And I confirm the workspace
      Then task 2 is blocked
      And the collaboration stays in the executing phase
      And the collaboration has:
        | length(agents)    | 2      |
        | discussion.status | active |

    Scenario: A command that an owner suggests runs in the team's folder
      Given the model answers during a task:
        """
        ```bash
        cat README.md
        ```
        """
      When I approve the plan
      And I confirm the workspace
      Then the collaboration has:
        | discussion.messages[0].metadata.suggested_commands[0].cwd == working_directory | true |

    Scenario: A plan that is closed before it starts needs no recap
      When I send the command "/complete-collab {collaboration} --force"
      Then the collaboration reaches the completed phase
      And every task is completed
      And no task has been handed out
      And no notice from the hub contains "session recap"

    Scenario: It can be renamed while it is open, and not afterwards
      When I send the command "/collab-rename {collaboration} The old orders"
      And I send the command "/collab-status"
      Then the reply contains "The old orders | Phase: reviewing"
      When I cancel the collaboration
      And I try to send the command "/collab-rename {collaboration} Something else"
      Then the hub refuses with "cancelled"
      And the collaboration has:
        | title | The old orders |
