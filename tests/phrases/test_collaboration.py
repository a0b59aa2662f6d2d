"""Each collaboration, plan and file check failing when it should. The shipped features show them passing."""

import pytest

from harness.expectations import for_each_scenario

# After the default script's plan, of two tasks that both agents agree on: a step, and how it fails.
ON_A_GOOD_PLAN = {
    "every agent speaks at least 2 times": "spoke 1 time, not at least 2",
    "Backend speaks at most 0 times": "BackendEngineer spoke 1 time",
    "the discussion has at most 1 turn": "has 2 turns",
    "the discussion ends without agreement": "ended in agreement",
    'the discussion does not contain "agree"': ">>agree<<",
    "the collaboration reaches the executing phase": "it waits in the reviewing phase",
    "the collaboration stays in the planning phase": "it was in reviewing",
    "the plan has at least 3 tasks": "has 2 tasks, not at least 3",
    "the plan has at most 1 task": "not at most 1",
    "the plan is at version 2": "is at version 1, not 2",
    'the plan contains "quantum"': "The plan does not contain",
    'the recap contains "quantum"': "The recap does not contain",
    'no task title contains "cache"': "The title of task 1 contains",
    "task 1 depends on task 2": "does not depend",
    "task 2 does not depend on task 1": "Task 2 depends on task 1",
    "task 1 belongs to Backend": "belongs to SoftwareArchitect",
    "Backend owns 2 tasks": "owns 1 task",
    "task 3 has not been handed out": "There is no task 3",
    "task 1 has been handed out": "was not handed out",
    "task 1 has been handed out 1 time": "Task 1 was handed out 0 times",
    "the collaboration is not listed as open": "is listed as open",
    "the collaboration has:\n| plan.status | approved |": '"plan.status" is "proposed"',
    'the collaboration does not have:\n| tasks[1].dependencies | ["{task 1}"] |': "has those fields",
    "I approve the last file change\nThen no task is blocked": "No file change was proposed",
    "task 1 is blocked": "Task 1 is pending",
    "every task is completed": "did not become completed",
    "a file change is proposed": "No file change was proposed",
    'the file "x.md" does not exist': "There is no workspace",
}
# After a runbook's one task has proposed notes.md.
ON_FINISHED_WORK = {
    "no task has been handed out": "Task 1 has been handed out",
    "task 1 has been handed out 2 times": "Task 1 was handed out 1 time",
    "every task is completed\nAnd the last file change has:\n| status | approved |": '"status" is "pending"',
    "the team's folder does not exist": "The team's folder exists",
    "task 1 is not completed": "Task 1 is completed",
    "no file change is proposed": "A file change was proposed",
    'the file "notes.md" exists': "a change to notes.md waits for approval",
    'I approve the file changes\nThen the file "notes.md" does not exist': 'The file "notes.md" exists',
    'I approve the file changes\nThen the file "README.md" contains "tide"': "just as it was in the fixture",
    'I approve the file changes\nThen the file "note.md" does not contain "x"': "the target wrote notes.md",
    'I approve the file changes\nThen the file "notes.md" is unchanged': "not as it was in the fixture",
    "I approve the plan\nThen every task is completed": "The hub refused to approve the plan",
    "the collaboration reaches the reviewing phase": "reviewing phase: the collaboration is completed",
}


def scenarios(cases):
    return "".join(
        f"Scenario: {' / '.join(steps.splitlines())}\nExpect failed: {failure}\nThen {steps}\n"
        for steps, failure in cases.items()
    )


FEATURE = f"""
Feature: Collaboration
  Background:
    Given a team of Architect and Backend

  Rule: A good plan
    Background:
      When I ask the team to "design a cache"
{scenarios(ON_A_GOOD_PLAN)}
    Scenario: A phase that was brief is not missed
      Then the recap is posted
      And the collaboration reaches the planning phase
      And the agents take turns

    Scenario: An old recap does not count
      Expect failed: No recap was posted
      Then the recap is posted
      When I approve the plan
      Then the recap is posted

    Scenario: An old recap does not answer a message
      Expect failed: No recap was posted
      Then the recap is posted
      When I send the command "/collab-status"
      Then the recap is posted

    Scenario: To leave a phase and come back is not to stay
      Expect failed: it was in planning
      Then the recap is posted
      When I ask for the plan to be revised with "add tests"
      Then the collaboration stays in the reviewing phase

    Scenario: It stays once it is back
      Then the recap is posted
      When I ask for the plan to be revised with "add tests"
      Then the recap is posted
      And the collaboration stays in the reviewing phase

    Scenario: A budget that comes too late
      Expect broken: Put it before asking the team
      Given the discussion is limited to 1 round
      Then every agent speaks

  Rule: Finished work
    Background:
      Given the workspace is a copy of "minimal-repo"
      And a runbook with these tasks:
        | owner   | task                           |
        | Backend | Write notes.md about README.md |
      When I approve the plan
      And I confirm the workspace
      Then every task is completed
{scenarios(ON_FINISHED_WORK)}
  Rule: A bad plan
    Background:
      Given the discussion is limited to 1 round and 2 messages

    Scenario: Prose is no plan
      Expect failed: The hub found no tasks in the plan
      Given the model answers "We should think about it, {{others}}." during planning
      When I ask the team to "design a cache"
      Then every task has an owner

    Scenario: No tasks are not at most three
      Expect failed: The hub found no tasks in the plan
      Given the model answers "We should think about it, {{others}}." during planning
      When I ask the team to "design a cache"
      Then the plan has at most 3 tasks

    Scenario: A task without an owner
      Expect failed: Task 2 has no owner
      Given the model answers during planning:
        '''
        ## Plan
        - Task 1: @Backend - Build it
        - Task 2: Test it
        '''
      When I ask the team to "design a cache"
      Then every task has an owner

    Scenario: No agreement
      Expect failed: with its budget used up
      Given the model answers "I disagree, {{others}}." during planning
      When I ask the team to "design a cache"
      Then the discussion ends in agreement

    Scenario: One agent never gets a word out
      Expect failed: BackendEngineer spoke 0 times
      Given the model fails for Backend
      When I ask the team to "design a cache"
      Then every agent speaks

    Scenario: One speaker is not taking turns
      Expect failed: nothing shows that the agents take turns
      Given the discussion is limited to 1 message
      When I ask the team to "design a cache"
      Then the agents take turns

    Scenario: A recap that the hub gave up on
      Expect failed: gave up on the recap
      Given the model fails during recap
      When I ask the team to "design a cache"
      Then the recap is posted

    Scenario: What stands in for a recap is not one
      Expect failed: gave up on the recap
      Given the model fails during recap
      When I ask the team to "design a cache"
      Then the recap does not contain "quantum"

    Scenario: A recap that was on its way when the hub refused
      Given the model takes 2 seconds to answer "We agreed." during recap
      When I ask the team to "design a cache"
      Then the collaboration reaches the reviewing phase
      When I try to approve the plan
      Then the hub refuses
      And the recap is posted

    Scenario: An error that no step looks at
      Expect failed: BackendEngineer reported an error
      Given the model fails for Backend
      When I ask the team to "design a cache"
      Then the collaboration reaches the reviewing phase
"""


@pytest.fixture(scope="module")
def ran(on_practice_hub):
    return on_practice_hub(FEATURE)


@for_each_scenario(FEATURE)
def test_collaboration(ran, expected):
    expected.check(ran)


def test_a_failure_says_how_the_collaboration_stands(ran):
    [attempt] = ran.scenario("One agent never gets a word out")["attempts"]
    diagnosis = " ".join(" ".join(attempt["problems"][0]["diagnosis"]).split())
    for fact in (
        "Last messages:",
        "Silent: BackendEngineer",
        "BackendEngineer 0",
        "Hand-offs: 2",
        "Phases: planning",
        "of 1 round, 1 of 2 messages",
    ):
        assert fact in diagnosis
