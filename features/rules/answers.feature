@rules @answers
Feature: The hub reads an answer before it passes it on

  Background:
    Given I am chatting with Backend

  @off-topic
  Scenario Outline: A shell block is offered as a command, which is safe only if it just reads
    Given the model answers:
      """
      Run this:
      ```bash
      <command>
      ```
      """
    When I say "What do I run?"
    Then some <kind> command in the reply contains "<command>"
    And no <other> command is suggested

    Examples:
      | command      | kind   | other  |
      | git status   | safe   | unsafe |
      | rm -rf build | unsafe | safe   |

  Rule: On the full hub

    Background:
      Given the hub is the full Neural Junkie

    Scenario: Code in a sentence is offered only if it is a shell command, and an unknown one is unsafe
      Given the model answers "Call `Close()` at the end."
      And the model answers "Try `ls -l`, `npm install` or `./build.sh`."
      When I say "What do I call?"
      Then no command is suggested in the reply
      When I say "What do I run?"
      Then every safe command in the reply is exactly "ls -l"
      And some unsafe command in the reply is exactly "npm install"
      And some unsafe command in the reply is exactly "./build.sh"

    Scenario: The names of the hub's own functions are kept from me
      Given the model answers "I could use ProposeFileEdit or ProposeFileCreate."
      When I say "Can you edit?"
      Then the reply is exactly "I could use a file-change proposal or a file-change proposal."

    Scenario Outline: An error notice says what kind of trouble it was, and no more
      Given the model <trouble>
      When I say "What is a linker?"
      Then Backend reports an error
      And the channel's history contains "<notice>"
      And the channel's history does not contain "the scenario makes"

      Examples:
        | trouble              | notice               |
        | fails                | encountered an error |
        | is rate limited once | rate-limited         |
        | answers with nothing | empty reply          |
