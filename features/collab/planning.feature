@collab @planning
Feature: A team turns a goal into a plan
  Everyone has a say, and the result is tasks that the hub can run, not prose about tasks.

  Background:
    Given the discussion is limited to 2 rounds and 6 messages

  @planning-two-agent
  Scenario: Two agents reach a structured plan
    Given a team of Architect and Backend
    When I ask the team to "design a command-line tool that encrypts files"
    Then every agent speaks
    And the collaboration reaches the reviewing phase
    And the discussion is free of grounding spam
    And the plan has at least 2 tasks
    And every task has an owner
    And no task title matches "^(task is to|should perform|review will) "

  @resource-api-schema-planning
  Scenario: Three agents plan a schema document without straying into tools
    Given a team of Architect, Backend and Platform
    When I ask the team to "standardise the resource API schema and describe its registration in schema.md"
    Then every agent speaks
    And the collaboration reaches the reviewing phase
    And the discussion is free of tool output
    And the plan has between 2 and 6 tasks
    And every task has an owner
    And the plan contains any of "schema" or "registration"
    And the plan contains none of "index.js" or "utils.js"

  Scenario: The team agrees, and keeps it short
    Given a team of Architect and Backend
    When I ask the team to "add a retry to the nightly backup"
    Then the discussion ends in agreement
    And the discussion is at most 6000 characters long
    And the plan contains "backup"

  Scenario: Work that builds on other work says so
    Given a team of Architect and Backend
    When I ask the team to "first design a cache key format, then write it up in cache.md"
    Then task 2 depends on task 1
    And every task title is at most 160 characters long

  Scenario: Feedback leads to a new version of the plan
    Given a team of Architect and Backend
    When I ask the team to "design a rate limiter"
    Then the collaboration reaches the reviewing phase
    And the collaboration stays in the reviewing phase
    When I ask for the plan to be revised with "add a load test"
    Then the plan is at version 2
    And the plan contains "load test"

  @multi-collab-isolation
  Scenario: Planning goes on beside a collaboration that is executing
    Given a team of Architect and Backend
    And Platform is busy with another collaboration about "the payroll export"
    When I ask the team to "plan a log parser"
    Then every agent speaks
    And the plan contains "log parser"
    And the discussion does not contain "payroll"

  @task-owners
  Scenario: The team keeps to the split that I give it
    Given a team of Architect and Backend
    When I ask the team to "archive the orders. Task 1: @Backend - Export the orders Task 2: @Architect - Design the archive"
    Then the plan has 2 tasks
    And task 1 belongs to Backend
    And task 2 belongs to Architect
    And the title of task 2 contains "archive"
    And the title of task 2 does not contain "Export"
