@rules @files
Feature: The finer points of proposing a file change, and of deciding on it

  Background:
    Given the hub is the full Neural Junkie
    And I am chatting with Backend
    And the workspace is a copy of "minimal-repo"
    And the conversation is in code mode

  Rule: I can see an edit before I decide, and decide by command

    Background:
      Given the model answers:
        """
        [FILE_CHANGE]
        Operation: EDIT
        path: README.md
        ```old
        1 | A sample.
        2 | It is long.
        ```
        ```new
        A sample.
        It is short.
        ```
        [/FILE_CHANGE]
        """
      When I say "Could the front page be shorter?"
      Then the reply is exactly "I submitted a file change proposal for your approval."
      When I send the command "/list-file-changes"
      And I note "(?<=`)[0-9a-f]{8}(?=`)" in the reply as "id"

    Scenario: The change shows the lines that differ, and no others
      Then the reply contains all of "Operation: edit", "README.md", "30 minutes" and "/approve-file {id}"
      And the last file change has:
        | status                                | pending |
        | agent.type                            | backend |
        | starts_with(old_content, 'A sample.') | true    |
        | contains(diff, '@@ -2 +2 @@')         | true    |
        | contains(diff, '-It is long.')        | true    |
        | contains(diff, '+It is short.')       | true    |
        | contains(diff, 'A sample.')           | false   |

    Scenario: An approved edit keeps a copy of the old text, and leaves the list
      When I try to send the command "/approve-delete {id}"
      Then the hub refuses with "not a delete"
      And the workspace is unchanged
      When I send the command "/approve-file {id}"
      Then the file "README.md" contains "It is short"
      And the first file like ".neural-junkie/backups/README.md*" contains "main.go"
      When I send the command "/list-file-changes"
      Then the reply contains "No pending"

    Scenario: A rejection keeps my reason, and cannot be made twice
      When I try to send the command "/reject-file {id} too short for me"
      And I try to reject the last file change
      Then the hub refuses with "already processed"
      And the last file change has:
        | status            | rejected         |
        | reason            | too short for me |
        | type(rejected_at) | string           |
      And the workspace is unchanged

  Rule: What is deleted or moved must exist, and a copy is kept

    Scenario: A deletion has a command of its own
      Given the model answers:
        """
        [FILE_CHANGE]
        operation: delete
        path: go.mod
        [/FILE_CHANGE]
        """
      When I say "What could we do without?"
      And I send the command "/list-file-changes"
      And I note "(?<=/approve-delete )[0-9a-f]{8}" in the reply as "id"
      And I send the command "/approve-delete {id}"
      Then the file "go.mod" does not exist
      And the first file like ".neural-junkie/backups/go.mod*" contains "module"

    Scenario: A moved file is copied first
      Given the model answers:
        """
        [FILE_CHANGE]
        operation: move
        old_path: go.mod
        new_path: old/go.mod
        [/FILE_CHANGE]
        """
      When I say "Where would that be better kept?"
      And I approve the file changes
      Then the first file like ".neural-junkie/backups/go.mod*" contains "module"

    Scenario Outline: A file that is not there cannot go
      Given the model answers:
        """
        [FILE_CHANGE]
        operation: <operation>
        path: CHANGES.md
        old_path: CHANGES.md
        new_path: old/CHANGES.md
        [/FILE_CHANGE]
        """
      When I say "What could we do without?"
      And I try to approve the file changes
      Then the hub refuses with "does not exist"
      And the workspace is unchanged

      Examples:
        | operation |
        | delete    |
        | move      |

  Rule: A proposal must be whole, and stay inside the workspace

    Scenario Outline: One that is not is never offered to me
      Given the model answers:
        """
        Here is a try.
        [FILE_CHANGE]
        operation: <operation>
        <first>
        <second>
        [/FILE_CHANGE]
        """
      When I say "What could be better?"
      Then the reply contains "a try"
      And no file change is proposed

      Examples:
        | operation | first               | second           |
        | create    | path: notes.md      |                  |
        | delete    |                     |                  |
        | delete    | path: ../go.mod     |                  |
        | move      | old_path: go.mod    |                  |
        | move      | old_path: ../go.mod | new_path: go.old |

    Scenario: The text of a new file may be in any fence, and loses its line numbers
      Given the model answers:
        """
        [FILE_CHANGE]
        operation: create
        path: docs/old/notes.md
        ```markdown
        1 | The orders go back to 2009.
        ```
        [/FILE_CHANGE]
        """
      When I say "What could be better?"
      And I approve the file changes
      Then the file "docs/old/notes.md" is exactly "The orders go back to 2009."

  Rule: A plain block of code goes where my words point

    Scenario Outline: It changes the file in front, unless I ask for a new one
      Given I have "README.md" and "go.mod" open
      And the model answers:
        """
        Not this:
        ```text
        Too short.
        ```
        But this:
        ```text
        The orders go back to 2009.
        ```
        """
      When I say "<words>"
      Then the last file change has:
        | operation                      | <operation>                 |
        | ends_with(file_path, '<file>') | true                        |
        | new_content                    | The orders go back to 2009. |

      Examples:
        | words                                   | operation | file       |
        | Please propose a better front page.     | edit      | /README.md |
        | Go ahead and update it as you see fit.  | edit      | /README.md |
        | I want a new file called notes.md here. | create    | /notes.md  |

    Scenario: With no file open, it goes to the one that I name, and with none named, nowhere
      Given the model answers:
        """
        ```text
        The orders go back to 2009.
        ```
        """
      When I say "Please save this for me."
      Then no file change is proposed
      When I say "Please save this in notes.md for me."
      Then the last file change has:
        | operation                         | create |
        | ends_with(file_path, '/notes.md') | true   |

    Scenario: An agent that only offers to propose it proposes nothing
      Given the model answers:
        """
        ```text
        The orders go back to 2009.
        ```
        Would you like me to propose it?
        """
      When I say "Please create a file called notes.md with that."
      Then no file change is proposed
