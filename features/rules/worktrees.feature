@rules @worktrees
Feature: A team can work on a branch of its own, in a git worktree

  Background:
    Given the hub is the full Neural Junkie
    And the collaboration is started with "--worktree"

  Scenario: A discussion remembers that it will
    Given a team of Architect and Backend
    When I ask the team to "choose a queue"
    Then the collaboration has:
      | execution_mode | worktree |

  Rule: The work needs a repository

    Background:
      Given a runbook with these tasks:
        | owner   | task              |
        | Backend | Export the orders |

    Scenario: Without one, the workspace cannot be confirmed and nothing goes out
      When I try to confirm the workspace with a git repository of "fixtures/minimal-repo"
      Then the hub refuses with "reviewing"
      When I approve the plan
      And I try to confirm the workspace
      Then the hub refuses with "source repository"
      When I try to confirm the workspace with the source "fixtures/minimal-repo"
      Then the hub refuses with "git"
      When I send the command "/resume-plan {collaboration}"
      Then no task has been handed out
      And the workspace is not confirmed

    Scenario Outline: With one, the owner is told where to work, and the worktree goes when the work ends
      Given the model answers "I have made a start." during a task
      When I approve the plan
      And I confirm the workspace with a git repository of "fixtures/minimal-repo"
      Then task 1 is in progress
      And the collaboration has:
        | contains(worktree_branch, 'collab')   | true  |
        | working_directory == source_repo_path | false |
      And some prompt contains all of "git worktree", "Branch:" and "Source repo:"
      And the file "go.mod" exists
      When I send the command "<command>"
      Then the collaboration reaches the <phase> phase
      And the team's folder does not exist

      Examples:
        | command                                  | phase     |
        | /cancel-plan {collaboration}             | cancelled |
        | /complete-collab {collaboration} --force | completed |
