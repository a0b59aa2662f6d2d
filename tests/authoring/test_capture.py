"""A captured scenario fails on the bot that misbehaved, and passes once that is mended."""

import json
import re

import pytest

from harness import Project, Server, completion
from harness.hubs import RunningHub, attach

RAMBLING = "Let me explain it all again. " * 10
PASTED = f"""
[12:01] Customer: hello "there"
[12:01] Bot: Hi! You could run kubectl get pods.
Note: this line is part of the reply.
[12:02] Customer: Where is my order?
It is number 7.
[12:02] Bot: It is on Mars.
[12:03] Customer: ok thanks
[12:03] Bot: {RAMBLING}
"""
MISBEHAVING = {"hello": "Hi! You could run kubectl get pods.", "Where": "It is on Mars.", "ok": RAMBLING}


def checks_in(feature):
    return re.findall(r"^ +Then (.+)", feature, re.MULTILINE)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def run_against(project, answers, *args):
    def bot(request):
        return completion(request, answers.get(request.json["messages"][-1]["content"].split()[0], "Gladly."))

    with Server(bot) as server:
        project.bot(server.url)
        return project.behave(*args), server.requests


def test_pasted_text(project):
    project.write("chat.txt", PASTED.replace("\n", "\r\n").encode("utf-16"))
    assert (
        project.hubspec("capture", "chat.txt", "--bad", "on Mars", "--to", "features/new.feature").code == 0
    )
    assert checks_in((project.root / "features/new.feature").read_text()) == [
        "the reply is free of tool output",
        'the reply does not contain "on Mars"',
        "the reply is at most 180 characters long",
    ]
    for word, reply in MISBEHAVING.items():
        assert run_against(project, {word: reply})[0].outcomes == {"A captured conversation": "failed"}
    mended, requests = run_against(project, {})
    assert mended.code == 0, mended.output
    said = [each["content"] for each in requests[-1].json["messages"] if each["role"] == "user"]
    assert said == ['hello "there"', "Where is my order?\nIt is number 7.", "ok thanks"]


def test_one_conversation_of_a_log(project):
    messages = [
        {"role": "user", "content": "Where is my order?"},
        {"role": "assistant", "name": "Triage", "content": "One moment."},
        {"role": "assistant", "name": "Billing", "content": "It is on Mars."},
    ]
    project.write("log.jsonl", f"not JSON\n{json.dumps({'id': 'order-7', 'messages': messages})}\n")
    unchosen = project.hubspec("capture", "log.jsonl", "--conversation", "order7")
    assert unchosen.code == 2
    assert 'such as --conversation "order-7"' in unchosen.output
    by_id, by_line = (
        project.hubspec("capture", "log.jsonl", "--conversation", name, "--bad", "on Mars").stdout
        for name in ("order-7", "line 2")
    )
    assert by_id == by_line
    project.feature("new", by_id)
    assert run_against(project, MISBEHAVING)[0].outcomes == {"A captured conversation": "failed"}
    mended, (request,) = run_against(project, {})
    assert mended.code == 0, mended.output
    assert request.json["messages"] == messages[:1]


def test_a_reply_with_no_known_fault_is_still_ruled_out(project):
    project.write("chat.txt", "Me: Where is my order?\nAssistant: It is on Mars. Sorry!")
    assert checks_in(project.hubspec("capture", "chat.txt").stdout) == [
        'the reply does not contain "It is on Mars."'
    ]


def test_a_failure_of_a_run(project):
    project.feature(
        "old", 'Scenario: Old\n  When I say "Where is it?"\n  Then the reply does not match "ma.s"'
    )
    failed, _ = run_against(project, MISBEHAVING)
    captured = project.hubspec("capture", "--run", failed.folder)
    assert 'When I say "Where is it?"' in captured.stdout
    assert checks_in(captured.stdout) == ['the reply does not contain "Mars"']


def test_a_channel_and_a_collaboration_on_a_hub(project):
    with RunningHub(project) as hub:
        attach(project, hub.url)
        hub.call(
            "POST", "/api/send", json={"channel": "general", "content": "@BackendEngineer what is kubectl?"}
        )
        command = "/collaborate --messages 1 @SoftwareArchitect @BackendEngineer design a cache"
        started = hub.call("POST", "/api/send", json={"channel": "general", "content": command})
        team = project.hubspec(
            "capture", "--collaboration", started["collaboration_id"][:8], "--name", "team"
        )
        attach(project, "http://127.0.0.1:0")  # no address, so that only the variable can lead to the hub
        project.env["HUBSPEC_URL"] = hub.url
        chat = project.hubspec("capture", "--channel", "general", "--name", "chat")
        del project.env["HUBSPEC_URL"]
        assert len(hub.call("GET", "/api/collaborations")) == 1
    assert "Given a team of Architect and Backend" in team.stdout, team.output
    project.write("features/team.feature", team.stdout)
    project.write("features/chat.feature", chat.stdout)
    ran = project.behave("-D", "profile=fast")
    assert "BackendEngineer spoke 0 times" in ran.message("team")
    assert ">>kubectl<<" in ran.message("chat")


def test_a_plain_bot_has_no_channel_to_read(project):
    project.bot("http://127.0.0.1:1")
    assert "has no channels" in project.hubspec("capture", "--channel", "general").stderr


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        (["--bad", "Venus"], 'No agent says "Venus"'),
        (["--me", "Custmer"], 'Did you mean "Customer"?'),
        (["--to", "mine.feature"], "is there already"),
        (["--to", "new.txt"], "ends in .feature"),
        (["--channel", "general"], "Give one source"),
    ],
)
def test_a_mistake_is_named(project, options, saying):
    project.write("chat.txt", PASTED)
    project.write("mine.feature", "Mine")
    refused = project.hubspec("capture", "chat.txt", *options)
    assert (refused.code, saying in refused.stderr) == (2, True), refused.output
