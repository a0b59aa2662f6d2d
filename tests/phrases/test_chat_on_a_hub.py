"""The chat and model phrases on the practice hub, passing and failing."""

import pytest

from harness.expectations import for_each_scenario

FEATURE = """
Feature: Chat

  Rule: In a channel
    Background:
      Given I am in a channel with Architect and Backend
      And the model answers "one moment" for Architect
      And the model takes 300 milliseconds to answer "done" for Backend

    Scenario: The reply waits for everyone addressed
      When I say "@Architect @Backend how is the build?"
      Then the reply contains all of "one moment" and "done"

    Scenario: A late part of the reply fails a check that it is absent
      Expect failed: >>done<<
      When I say "@Architect @Backend how is the build?"
      Then the reply does not contain "done"

    Scenario: The next turn does not receive a late reply
      Expect failed: does not contain "done"
      When I say "how is the build?" to Backend
      And I interrupt with "@Architect and the design?"
      Then the reply contains "done"

    Scenario: A slow answer is not silence
      Expect failed: Backend did not stay silent
      When I say "how is the build?" to Backend
      Then Backend stays silent

    Scenario: Whoever is not asked does not reply
      Expect failed: BackendEngineer did not reply
      When I say "how is the design?" to Architect
      Then Backend replies within 400 milliseconds

    Scenario: The silence of somebody absent is no evidence
      Expect failed: Platform is not in this conversation
      When I say "how is the design?" to Architect
      Then Platform stays silent

    Scenario: A model that never answers does not keep the others from settling
      Given the model never answers for Backend
      When I say "@Architect @Backend how is the build?"
      Then Architect's reply does not contain "done"

    Scenario: A mention in expected text goes through the roster
      Expect failed: >>@SoftwareArchitect<<
      Given the model answers "Ask @Architect about it." for Assistant
      And I am chatting with Assistant
      When I say "who knows the design?"
      Then the reply does not contain "@Architect"

    Scenario: A reply in time
      When I say "how is the build?" to Backend
      Then the reply took at most 60 seconds

    Scenario: A reply that took too long
      Expect failed: which is more than 0.2 s
      When I say "how is the build?" to Backend
      Then Backend replies
      And the reply took at most 200 milliseconds

    Scenario: A reply that is overdue is not waited for
      Expect failed: within 0.2 s
      Given the model never answers for Backend
      When I say "how is the build?" to Backend
      Then the reply took at most 200 milliseconds

    Scenario: A folder of this machine is never named beside a mention
      Expect broken: would start a new agent
      When I say "review /usr please" to Backend
      Then Backend replies

  Rule: In private
    Background:
      Given I am chatting with Backend

    Scenario: An error notice is no reply
      Expect failed: see the model server's log
      Given the model fails
      When I say "what is a mutex?"
      Then the reply does not contain "mutex"

    Scenario: An error fails the scenario although a later turn is fine
      Expect failed: reported an error instead of answering
      Given the model answers with nothing
      And the model answers "fine"
      When I say "what is a mutex?"
      And I say "what is a lock?"
      Then the reply contains "fine"

    Scenario: An error that is expected lets the conversation go on
      Given the model answers with nothing
      And the model answers "fine"
      When I say "what is a mutex?"
      Then Backend reports an error
      When I say "what is a lock?"
      Then every reply is exactly "fine"

    Scenario: A model that never answers
      Given the model never answers
      When I say "what is a mutex?"
      Then Backend stays silent for 200 milliseconds

    Scenario: Nothing has been said
      Expect failed: Nothing has been said yet
      Then the reply does not contain "x"

    Scenario: No replies to nothing are no evidence
      Expect failed: Nothing has been said yet
      Then Backend has replied at most 2 times

    Scenario: An id in expected text is never looked for as it is spelt
      Expect failed: No collaboration has started
      When I say "what is a mutex?"
      Then the reply does not contain "{collaboration}"

    Scenario: A mode that comes too late
      Expect broken: sets the mode comes too late
      When I say "what is a mutex?"
      And the conversation is in code mode
      Then Backend replies

    Scenario: A workspace that comes too late
      Expect broken: sets the workspace comes too late
      When I say "what is a mutex?"
      And the workspace is a copy of "minimal-repo"
      Then the file "README.md" is unchanged

    Scenario: A script that comes too late
      Expect broken: comes too late
      When I say "what is a mutex?"
      Then Backend replies
      Given the model answers "Run kubectl."
      Then the reply does not contain "kubectl"

    Scenario: A file outside the workspace is not absent from it
      Expect broken: is outside the workspace
      Given the workspace is a copy of "minimal-repo"
      When I say "what is a mutex?"
      Then the file "../notes.md" does not exist

    Scenario: A new conversation has no history
      When I say "Is the password swordfish?"
      And I say "What did I ask you?"
      Then the prompt contains "swordfish"
      When I start a new conversation
      And I say "What did I ask you?"
      Then the prompt does not contain "swordfish"

    Scenario: The model is called after all
      Expect failed: The model was called 1 time
      When I say "what is a mutex?"
      Then the model is not called

    Scenario: Without a model call there is no prompt
      Expect failed: no prompt to check
      When I say "thanks"
      Then the prompt does not contain "x"

    Scenario: The tool is offered after all
      Expect failed: was offered the tool "read_file"
      Given the workspace is a copy of "minimal-repo"
      And the conversation is in code mode
      When I say "review core/sample/main.go"
      Then the model is offered the tool "read_file"
      And the model is not offered the tool "read_file"

    Scenario: A tool call on a hub
      Given the workspace is a copy of "minimal-repo"
      And the conversation is in code mode
      And the model calls the tool "read_file" with:
        | path | README.md |
      When I say "review the readme file"
      Then Backend calls the tool "read_file" with:
        | path | README.md |

    Scenario: Another intent
      Expect failed: as closure, not as task
      When I say "thanks"
      Then my message is classified as a task

    Scenario: A command's response is the reply
      When I send the command "/collab-status"
      Then the reply contains "collaboration"

    Scenario: A refused command fails the step although the hub answers 200
      Expect failed: Unknown command
      When I send the command "/frobnicate"
      Then the reply is not empty

    Scenario: An earlier reply does not answer a message that was refused
      Expect failed: My last message was refused
      When I say "what is a mutex?"
      And I try to send the command "/frobnicate"
      Then the reply contains "mutex"

    Scenario: What was not refused
      Expect failed: did not refuse
      When I try to say "hello"
      Then the hub refuses

    Scenario: An old refusal says nothing about a later action
      Expect failed: My last action was not tried
      When I try to send the command "/frobnicate"
      And I send the command "/collab-status"
      Then the hub refuses

    Scenario: A refusal that no step checks
      When I try to send the command "/frobnicate"
      And I say "what is a mutex?"
      Then Backend replies

    Scenario: Refused for another reason
      Expect failed: The refusal does not contain "budget"
      When I try to send the command "/frobnicate"
      Then the hub refuses with "budget"

    Scenario: A file that the workspace lacks
      Expect failed: names "index.js", which the workspace does not have
      Given the workspace is a copy of "minimal-repo"
      And the model answers "See main.go and index.js."
      When I say "where is the code?"
      Then the reply mentions only files that exist

    Scenario: No file at all
      Expect failed: names no file at all
      Given the workspace is a copy of "minimal-repo"
      And the model answers "It is all fine."
      When I say "where is the code?"
      Then the reply mentions only files that exist

    Scenario: A misspelt agent
      Expect broken: Did you mean "Backend"?
      When I say "hello"
      Then Bakend stays silent
"""


@pytest.fixture(scope="module")
def ran(on_practice_hub):
    return on_practice_hub(FEATURE)


@for_each_scenario(FEATURE)
def test_chat(ran, expected):
    expected.check(ran)


def test_a_refusal_that_no_step_checks_is_noted(ran):
    assert "No step checked this refusal" in str(ran.transcript("A refusal that no step checks"))
    assert "No step checked" not in str(ran.transcript("Refused for another reason"))
