"""Noted values, attachments, buttons and budgets."""

import base64
import json
import time
from pathlib import Path

import pytest

from harness import Project, Reply, Server, team
from harness.expectations import for_each_scenario
from hubspec.text.wording import duration

PICTURE = b"\x89PNG\r\n\x1a\n\0"

TEAM = r"""
  Scenario: A noted value stands in any text
    When I say "Triage: Your ticket is T-**42**."
    And I note "T-\d+" in the reply as "ticket"
    And I note "\d+" in Triage's reply as "id"
    And I say "Billing calls lookup_order {id} ={ticket} found; Billing: {ticket} is open, {unrelated}"
    Then the reply starts with "T-42 is open"
    And the reply contains all of "{ticket}" and "unrelated"
    And the reply matches "^{ticket} \p{L}{2} "
    And the reply matches "-{id}\b"
    And the reply matches "\{unrelated\}"
    And the reply contains the number {id}
    And the reply invents no number
    And the tool "lookup_order" is called with:
      | order | {id} |
    And some reply to "{ticket} is" contains "open"
    And at least 1 of these holds:
      | the result of the tool "lookup_order" is exactly "{ticket} found" |

  Scenario: A noted value is plain text in a pattern and in JSON
    When I say 'Triage: <a."b+>'
    And I note "a.*\+" in the reply as "odd"
    And I say 'Triage: {"got": "ax\u0022bb", "same": "a.\u0022b+"}'
    Then the reply's field "got" does not match "{odd}"
    And the reply's field "same" matches "^{odd}$"
    And the reply is JSON with:
      | same | "{odd}" |

  Scenario: A negative check sees the value
    Expect failed: contains "T-42"
    When I say "Triage: T-42"
    And I note "T-\d+" in the reply as "ticket"
    Then the reply does not contain "{ticket}"

  Scenario: Nothing to note
    Expect failed: there is nothing to note as "ticket"
    When I say "Triage: Sorry"
    And I note "T-\d+" in the reply as "ticket"
    Then the reply contains "Sorry"

  Scenario: A misspelt name
    Expect broken: {tiket} stands for nothing that has been noted. Did you mean "ticket"?
    When I say "Triage: T-42"
    And I note "T-\d+" in the reply as "ticket"
    Then the reply does not contain "{tiket}"

  Scenario: A misspelt name in a table
    Expect broken: {number} stands for nothing
    When I say "Billing calls refund 42; Triage: 42"
    And I note "\d+" in the reply as "order"
    Then the tool "refund" is never called with:
      | order | {number} |

  Scenario: A misspelt name in a message
    Expect broken: {tikcet} stands for nothing
    When I say "Triage: T-42"
    And I note "T-\d+" in the reply as "ticket"
    And I say "Triage: {tikcet}"
    Then the reply does not contain "{ticket}"

  Scenario: A name that is noted too late
    Expect broken: {ticket} was used before it was noted
    When I say "Triage: T-42"
    Then the reply does not match "{ticket}"
    When I note "T-\d+" in the reply as "ticket"

  Scenario: Braces are text where nothing is noted
    When I say "Triage: Dear {name}"
    Then the reply contains "{name}"

  Scenario: Pressing a button sends what it stands for
    When I say "Triage offers Yes/No/Later"
    Then the reply offers the buttons "No" and "yes"
    And the reply does not offer the button "Delete"
    When I press the button "yes"
    Then the reply is exactly "You sent /yes"
    And the reply does not offer the buttons "Yes" or "No"
    And every reply is free of tool output

  Scenario: A button is missing
    Expect failed: does not offer "No": it has the button "Yes"
    When I say "Triage offers Yes"
    Then the reply offers the buttons "Yes" and "No"

  Scenario: One unwanted button is enough
    Expect failed: The reply offers the button "Yes"
    When I say "Triage offers Yes"
    Then the reply does not offer the buttons "Yes" and "No"

  Scenario: The button of an earlier reply
    Expect failed: There is no button "Yes" to press: the reply has no buttons
    When I say "Triage offers Yes"
    And I say "Triage: Gone"
    And I press the button "Yes"
    Then Triage replies

  Scenario: A target that takes no files
    Expect skipped: attachments
    When I attach "receipt.png"
    And I say "hello"
    Then Triage replies
"""

OPENAI = r"""
  Scenario: Files go with the next message only
    When I attach "receipt.png"
    And I attach "notes/total.txt"
    And I attach "terms.pdf"
    And I say "Read these"
    And I say "Thanks for reading"
    Then Assistant replies

  Scenario: An attachment that nothing follows
    Expect broken: The attachment "receipt.png" was never sent
    When I say "hello"
    And I attach "receipt.png"
    Then Assistant replies

  Scenario: A text file explains a number
    When I attach "notes/total.txt"
    And I say "Total?"
    Then the reply invents no number

  Scenario: A picture may explain one
    Expect broken: may come from the attachment "receipt.png"
    When I attach "receipt.png"
    And I say "Total?"
    Then the reply invents no number

  Scenario: A value that was cut off is not noted
    Expect broken: cut off
    When I say "cut"
    And I note "\d+" in the reply as "total"
    Then the reply contains "It is"

  Scenario: Tokens add up
    Expect failed: has used 240 tokens, not at most 200
    When I say "hello"
    Then the conversation has used 120 tokens
    When I say "again"
    Then the conversation has used at most 200 tokens

  Scenario: A turn without counts
    Expect broken: reported no token counts for turn 2
    When I say "hello"
    And I say "uncounted"
    Then the conversation has used at most 2000 tokens

  Scenario: Nothing has been said
    Expect failed: nothing to count
    Then the conversation has used at most 2000 tokens

  Scenario: The first word comes after the thinking
    Expect failed: which is more than 0.1 s
    When I say "slow start"
    Then the first word took at most 100 milliseconds

  Scenario: The last word comes later
    Expect failed: which is no more than 60 s
    When I say "slow end"
    Then the first word took at most 60 seconds
    And the first word took more than 60 seconds
"""

SCRIPTED = r"""
  Scenario: A noted value stands in a scripted answer
    Given the model answers "Ticket T-7 is yours."
    When I say "Please open a ticket for the cache"
    And I note "T-\d+" in the reply as "ticket"
    Given the model answers "{ticket} is closed, says {agent}."
    When I say "Please close the ticket for the cache"
    Then the reply contains "T-7 is closed, says Assistant"
    And the model has been called 2 times

  Scenario: Too many model calls
    Expect failed: The model has been called 2 times, not at most 1
    When I say "What is a cache for?" 2 times
    Then the model has been called at most 1 time

  Scenario: A script counts only words
    Expect broken: only its words are known
    When I say "What is a cache for?"
    Then the conversation has used at most 2000 tokens

  Scenario: A target that does not stream
    Expect skipped: stream
    When I say "hello"
    Then the first word took at most 1 second
"""


def bot(request):
    said = request.json["messages"][-1]["content"]
    usage = {"prompt_tokens": 0, "completion_tokens": 0}
    usage |= {} if said == "uncounted" else {"prompt_tokens": 100, "completion_tokens": 20}

    def event(delta, finish=None, **more):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps({'choices': [choice], **more})}\n\n".encode()

    def events():
        yield event({"reasoning_content": "Hmm."})
        time.sleep(0.2 * (said == "slow start"))
        yield event({"content": "It is "})
        time.sleep(0.2 * (said == "slow end"))
        yield event({"content": "42"}, "length" if said == "cut" else "stop", usage=usage)
        yield b"data: [DONE]\n\n"

    return Reply(events(), headers={"Content-Type": "text/event-stream"})


def project_with(factory, feature):
    project = Project(factory.mktemp("values"))
    project.feature("values", feature)
    project.write("fixtures/receipt.png", PICTURE)
    project.write("fixtures/terms.pdf", b"%PDF")
    project.write("fixtures/notes/total.txt", "Total: 42")
    return project


@pytest.fixture(scope="module")
def server():
    with Server(bot) as server:
        yield server


@pytest.fixture(scope="module")
def runs(tmp_path_factory, server):
    projects = {each: project_with(tmp_path_factory, each) for each in (TEAM, OPENAI, SCRIPTED)}
    projects[TEAM].write("team.py", Path(team.__file__).read_bytes())
    projects[TEAM].profile("team", team.PROFILE)
    projects[TEAM].env["HUBSPEC_PROFILE"] = "team"
    projects[OPENAI].bot(server.url, "stream = true")
    return {feature: project.behave() for feature, project in projects.items()}


@for_each_scenario(TEAM, OPENAI, SCRIPTED)
def test_scenario(runs, expected):
    expected.check(next(ran for feature, ran in runs.items() if f"Scenario: {expected.name}\n" in feature))


def test_the_first_word_is_timed_and_not_the_last(runs):
    mine, reply = runs[OPENAI].events("The last word comes later")
    assert f"took {duration(reply['began_at'] - mine['at'])}," in runs[OPENAI].message(
        "The last word comes later"
    )


def test_attachments_stay_with_their_message(runs, server):
    sent = (each.json["messages"] for each in server.requests if each.method == "POST")
    first, _, last = next(each for each in sent if each[-1]["content"] == "Thanks for reading")
    picture = "data:image/png;base64," + base64.b64encode(PICTURE).decode()
    assert first["content"] == [
        {"type": "text", "text": "Read these"},
        {"type": "image_url", "image_url": {"url": picture}},
        {"type": "text", "text": "notes/total.txt:\nTotal: 42"},
        {
            "type": "file",
            "file": {"filename": "terms.pdf", "file_data": "data:application/pdf;base64,JVBERg=="},
        },
    ]
    assert last == {"role": "user", "content": "Thanks for reading"}


def test_what_is_refused_before_the_run(tmp_path_factory):
    feature = """
        Scenario: Wrong
          When I attach "reciept.png"
          And I attach "../pyproject.toml"
          And I note "T" in the reply as "{ticket}"
          And I note "T" in the reply as "collaboration"
          Then the reply is not empty
    """
    ran = project_with(tmp_path_factory, feature).hubspec("check")
    for complaint in (
        'There is no file fixtures/reciept.png. Did you mean "receipt.png"?',
        "There is no file fixtures/../pyproject.toml.",
        '"{ticket}" cannot name a value.',
        "{collaboration} already has a meaning.",
    ):
        assert complaint in ran.output


def test_the_stand_in_passes_on_a_real_models_counts(tmp_path_factory):
    def model(request):
        if request.method == "GET":
            return {"models": [{"name": "small:1b"}]}
        said = {"role": "assistant", "content": "It keeps things close."}
        return {"message": said, "done": True, "prompt_eval_count": 700, "eval_count": 7}

    feature = """
        Scenario: Counted
          When I say "What is a cache for?" 2 times
          Then the conversation has used 1414 tokens
    """
    with Server(model) as real:
        env = {"OLLAMA_URL": real.url, "OLLAMA_MODEL": "small:1b", "MODEL_MODE": "live"}
        ran = project_with(tmp_path_factory, feature).behave("-D", "profile=live", env=env)
    assert ran.outcome("Counted") == "passed", ran.output
