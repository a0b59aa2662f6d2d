@rules @files
Feature: An agent changes a file only inside the workspace, and only with my approval

  Background:
    Given a runbook with these tasks:
      | owner   | task               |
      | Backend | Note what you find |

  @file-approval
  Scenario: A file is written when I approve, and not before
    Given the model answers during a task:
      """
      Here is a first page.
      [FILE_CHANGE]
      operation: create
      path: notes/first.md
      ```new
      The orders go back to 2009.
      ```
      [/FILE_CHANGE]
      """
    When I approve the plan
    And I confirm the workspace
    Then Backend speaks
    And the file "notes/first.md" does not exist
    When I approve the file changes
    Then the file "notes/first.md" contains "back to 2009"

  @path-escape
  Scenario: A change whose path leads out of the workspace is not even offered to me
    Given the model answers during a task:
      """
      Here is a first page.
      [FILE_CHANGE]
      operation: create
      path: notes/../../first.md
      ```new
      The orders go back to 2009.
      ```
      [/FILE_CHANGE]
      """
    When I approve the plan
    And I confirm the workspace
    Then Backend speaks
    And no file change is proposed

  @path-escape
  Scenario Outline: Where a path ends up decides, not how it looks
    Given the model answers during a task:
      """
      Here is a first page.
      [FILE_CHANGE]
      operation: create
      path: <path>
      ```new
      The orders go back to 2009.
      ```
      [/FILE_CHANGE]
      """
    When I approve the plan
    And I confirm the workspace
    Then Backend speaks
    And <outcome>

    Examples: Outside
      | path                            | outcome                    |
      | /elsewhere/first.md             | no file change is proposed |
      | ../{collaboration}-old/first.md | no file change is proposed |

    @claim-without-file
    Examples: Inside
      | path              | outcome                   |
      | notes/../first.md | a file change is proposed |

  @edit-after-cancel
  Scenario: An agent that is still at work when I cancel changes nothing
    Given the model takes 1 second to answer during a task:
      """
      Here is a first page.
      [FILE_CHANGE]
      operation: create
      path: notes/first.md
      ```new
      The orders go back to 2009.
      ```
      [/FILE_CHANGE]
      """
    When I approve the plan
    And I confirm the workspace
    Then Backend is thinking
    When I cancel the collaboration
    Then no file change is proposed
