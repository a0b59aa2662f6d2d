@rules @restart
Feature: A collaboration outlives a restart

  Background:
    Given a runbook with these tasks:
      | owner   | task              | after |
      | Backend | Export the orders |       |
      | Backend | Fill the archive  | 1     |
      | Backend | Check the archive | 2     |

  Scenario: A plan under review is kept, and can be approved
    When the hub is restarted
    Then the collaboration is in the reviewing phase
    And task 3 depends on task 2
    And no task has been handed out
    When I approve the plan
    And I confirm the workspace
    Then task 1 has been handed out

  Scenario: The task under way goes out again, but not one that is done or must wait
    Given the model answers "It is done, with 4250 rows." during a task
    And the model answers "I have made a start." during a task
    When I approve the plan
    And I confirm the workspace
    Then task 2 is in progress
    When the hub is restarted
    Then task 2 has been handed out 2 times
    And task 1 has been handed out 1 time
    And task 3 has not been handed out
    And the collaboration has:
      | tasks[0].output                            | It is done, with 4250 rows. |
      | tasks[1].assigned_to == agents[0].agent_id | true                        |

  Scenario: Work that I have not confirmed still waits
    When I approve the plan
    And the hub is restarted
    Then the collaboration is in the executing phase
    And no task has been handed out

  Scenario: A cancelled one stays cancelled
    When I cancel the collaboration
    And the hub is restarted
    Then the collaboration is in the cancelled phase
    And the collaboration is not listed as open
