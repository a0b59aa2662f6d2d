@rules @assistant
Feature: The hub keeps tasks, notes and reminders for each channel

  Background:
    Given the hub is the full Neural Junkie
    And I am in a public channel with Assistant

  Scenario: A task is pending until it is done, and is listed only in its own channel
    When I send the command "/task-add Book the night train"
    And I note "task_\d+" in the reply as "task"
    And I send the command "/task-list"
    Then the reply matches "Pending:\s+1\. .* Book the night train"
    When I send the command "/task-done {task}"
    Then the reply contains "marked as done"
    When I send the command "/task-done {task}"
    Then the reply contains "already"
    When I send the command "/task-list"
    Then the reply matches "Done:\s+1\. .* Book the night train"
    And the reply does not contain "Pending"
    When I start a new conversation
    And I send the command "/task-list"
    Then the reply contains "No tasks"
    When I try to send the command "/task-done {task}"
    Then the hub refuses with "not found in this channel"

  Scenario: A note is found by its words, and only in its own channel
    When I send the command "/note-save The hotel is in Graz"
    And I send the command "/note-save The train leaves from Lyon"
    And I send the command "/note-search GRAZ"
    Then the reply contains "The hotel is in Graz"
    And the reply does not contain "Lyon"
    When I start a new conversation
    And I send the command "/note-search Graz"
    Then the reply contains "No notes found"

  Scenario: Assistant takes a task or a reminder in plain words, without the model
    When I say "Add task Book the night train"
    Then some message contains "Task added"
    And the model is not called
    When I say "Remind me in 2 days to pack the bags"
    Then some message contains "Reminder set: 'pack the bags'"
    When I say "Remind me in a while"
    Then some message contains "couldn't parse that reminder"
    And the model is not called
    When I send the command "/task-list"
    Then the reply contains "Book the night train"

  Scenario: A reminder needs a time that the hub can read
    When I send the command "/remind in 2 days Pack the bags"
    Then the reply contains "Reminder set: 'Pack the bags'"
    When I send the command "/remind at 3:30pm Pack the bags"
    Then the reply matches "'Pack the bags' at .* 15:30:00"
    When I send the command "/meeting-add at 9am Plan the trip"
    Then the reply matches "'Plan the trip' at .* 09:00:00"
    When I send the command "/remind-recurring weekly 9am Water the plants"
    Then the reply contains "'Water the plants' (weekly 9am)"
    When I try to send the command "/remind some day Pack the bags"
    Then the hub refuses with "Usage"
    When I try to send the command "/remind-recurring hourly Water the plants"
    Then the hub refuses

  Scenario: A reminder is posted when it is due, and a later one is not
    When I send the command "/remind in 1 hour Pack the bags"
    And I send the command "/remind in 1s Lock the door"
    Then Assistant does not stay silent for 15 seconds
    And the channel's history matches "@Assistant: .*Lock the door"
    And the channel's history does not match "@Assistant: .*Pack the bags"

  Scenario: A summary on request is made from the latest messages
    Given the model answers "They plan a trip."
    When I say "The first stop is Lyon."
    And I say "The second stop is Turin."
    And I send the command "/summarize 1"
    Then the reply contains "They plan a trip."
    And the prompt contains "Turin"
    And the prompt does not contain "Lyon"
    When I send the command "/summarize last 2"
    Then the prompt contains "Turin"
    And the prompt does not contain any of "Lyon" or "They plan a trip."
    Given the model fails
    When I send the command "/summarize"
    Then the reply contains all of "fallback", "Lyon" and "Turin"
