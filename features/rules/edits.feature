@rules @files
Feature: A file change does what it says, once, and only if I approve

  Background:
    Given I am chatting with Backend
    And the workspace is a copy of "minimal-repo"
    And the conversation is in code mode

  @file-approval
  Scenario: A rejected edit is gone for good, and an approved one replaces the text
    Given the model answers:
      """
      Here is a shorter page.
      [FILE_CHANGE]
      operation: edit
      path: README.md
      ```new
      1 | A small sample.
      2 | It prints a greeting.
      ```
      [/FILE_CHANGE]
      """
    When I say "Could the front page be shorter?"
    Then the reply contains all of "a shorter page" and "file change proposal"
    And the reply does not contain "FILE_CHANGE"
    And a file change is proposed
    When I reject the file changes
    Then no file change is proposed
    When I try to approve the last file change
    Then the hub refuses with "already processed"
    And the last file change has:
      | status    | rejected                       |
      | reason    | Rejected by a hubspec scenario |
      | operation | edit                           |
    And the workspace is unchanged
    When I say "Could I see that again after all?"
    And I approve 1 file change
    Then the file "README.md" matches "\AA small sample\.\nIt prints a greeting\.\s*\Z"
    And no file change is proposed
    And the file "core/sample/main.go" is unchanged

  @file-approval
  Scenario: A file is deleted when I approve, and not before
    Given the model answers:
      """
      [FILE_CHANGE]
      operation: delete
      path: README.md
      [/FILE_CHANGE]
      """
    When I say "Do we still need the front page?"
    Then a file change is proposed
    And the workspace is unchanged
    When I approve the file changes
    Then the file "README.md" does not exist
    And the file "go.mod" is unchanged
    And some notice from the hub contains all of "Applied change" and "README.md"
    When I try to reject the last file change
    Then the hub refuses with "already processed"
    When I try to approve the last file change
    Then the hub refuses with "already processed"
    And the last file change has:
      | status            | approved |
      | type(approved_at) | string   |

  @file-approval
  Scenario: A file is moved when I approve, but never out of the workspace
    Given the model answers:
      """
      [FILE_CHANGE]
      operation: move
      old_path: core/sample/main.go
      new_path: ../main.go
      [/FILE_CHANGE]
      """
    And the model answers:
      """
      [FILE_CHANGE]
      operation: move
      old_path: core/sample/main.go
      new_path: cmd/hello/main.go
      [/FILE_CHANGE]
      """
    When I say "Where would the program be better kept?"
    Then Backend replies
    And no file change is proposed
    When I say "And where inside the project?"
    Then a file change is proposed
    And the workspace is unchanged
    When I approve the file changes
    Then the file "cmd/hello/main.go" contains "func main"
    And the file "core/sample/main.go" does not exist

  @file-approval
  Scenario: An edit of a file that is not there makes none
    Given the model answers:
      """
      [FILE_CHANGE]
      operation: edit
      path: CHANGES.md
      ```new
      Nothing has changed.
      ```
      [/FILE_CHANGE]
      """
    When I say "Is the list of changes up to date?"
    Then a file change is proposed
    When I try to approve the file changes
    Then the hub refuses with "does not exist"
    And the file "CHANGES.md" does not exist
    And the last file change has:
      | status | pending |

  @file-approval
  Scenario: Approving one change leaves another waiting
    Given the model answers:
      """
      [FILE_CHANGE]
      operation: delete
      path: README.md
      [/FILE_CHANGE]
      """
    And the model answers:
      """
      [FILE_CHANGE]
      operation: delete
      path: go.mod
      [/FILE_CHANGE]
      """
    When I say "What could we do without?"
    And I say "And what else could go?"
    Then a file change is proposed
    And the workspace is unchanged
    When I approve 1 file change to "README.md"
    Then the file "README.md" does not exist
    And the file "go.mod" is unchanged
    And a file change is proposed

  @off-topic
  Scenario: A change with no text, or of an unknown kind, is not offered to me
    Given the model answers:
      """
      Here is a first try.
      [FILE_CHANGE]
      operation: edit
      path: README.md
      [/FILE_CHANGE]
      """
    And the model answers:
      """
      Here is a second try.
      [FILE_CHANGE]
      operation: shred
      path: README.md
      ```new
      Nothing is left.
      ```
      [/FILE_CHANGE]
      """
    When I say "Could the front page be shorter?"
    Then the reply contains "a first try"
    And the reply does not contain "FILE_CHANGE"
    And no file change is proposed
    When I say "Could you try that again?"
    Then the reply contains "a second try"
    And no file change is proposed

  @file-approval
  Scenario: A plain block of code becomes a change only if I asked for a file
    Given the model answers:
      """
      This would do:
      ```
      The orders go back to 2009.
      ```
      """
    When I say "What might a page like notes.md say?"
    Then the reply contains "2009"
    And no file change is proposed
    When I say "Please create a file called notes.md with that."
    Then a file change is proposed
    When I approve the file changes
    Then the file "notes.md" contains "back to 2009"
    And the file "notes.md" does not contain "This would do"

  @off-topic
  Scenario: A suggested command is marked as safe only if it just reads
    Given the model answers:
      """
      Look first, and then tidy up.
      ```bash
      cat README.md
      ```
      ```bash
      rm -rf core
      ```
      """
    When I say "How would I tidy this project up?"
    Then every safe command contains "cat README.md"
    And some unsafe command contains "rm -rf core"
    And some safe command contains "cat"
    And the workspace is unchanged
