"""The modes live, record and replay."""

import json
import socket
import threading
from pathlib import Path

import pytest

from harness import Reply, Server, completion, wait_until
from hubspec.conversation import ToolCall
from hubspec.errors import BadInput, Broken

TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]


def history(arguments):
    call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": arguments}}
    return [
        {"role": "user", "content": "Look"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "seen", "tool_call_id": "c1"},
    ]


def ollama(chat):
    """An Ollama that has every model, and answers calls with `chat`."""
    return Server(lambda request: chat(request) if request.path == "/api/chat" else {"models": []})


def test_an_ollama_target_reaches_an_openai_model(start):
    with Server(lambda request: completion(request, "<think>hm</think>Hi")) as real:
        model = start(
            mode="live", kind="openai", url=real.url, model="big", api_key="sk-live-1", options={"seed": 1}
        )
        scenario = model.begin()
        said = model.complete(
            history({"at": 1}), stream=True, tools=TOOLS, format="json", options={"num_predict": 9}
        )
    (sent,) = real.requests
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions", "Bearer sk-live-1")
    assert sent.json == {
        "model": "big",
        "messages": [each | {"content": each["content"] or None} for each in history('{"at": 1}')],
        "tools": TOOLS,
        "response_format": {"type": "json_object"},
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": 9,
        "seed": 1,
    }
    assert said.written == scenario.calls[0].reply == "<think>hm</think>Hi"


def test_an_openai_target_reaches_an_ollama_model(start):
    message = {
        "content": "",
        "thinking": "hm",
        "tool_calls": [{"function": {"name": "look", "arguments": {"at": 2}}}],
    }
    with ollama(lambda request: {"message": message, "done": True}) as real:
        model = start(mode="live", url=real.url, options={"max_tokens": 5, "think": True})
        said = model.complete(history('{"at": 1}'), "openai", temperature=0, max_tokens=99, stop="x")
    sent = real.requests[-1].json
    assert (sent["model"], sent["think"], sent["stream"]) == ("asked-for", True, True)
    assert sent["options"] == {"temperature": 0, "num_predict": 5, "stop": ["x"]}
    assert sent["messages"][1]["tool_calls"][0]["function"]["arguments"] == {"at": 1}
    assert sent["messages"][2]["tool_name"] == "look"
    assert (said.thinking, said.tool_calls) == ("hm", (ToolCall("look", {"at": 2}),))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply({"error": "model 'big' not found"}, 404), "HTTP 404: model 'big' not found"),
        (Reply("<html>"), "no usable answer"),
        (None, "broke off"),
    ],
)
def test_a_real_model_that_fails_breaks_the_scenario_and_is_not_recorded(start, tmp_path, reply, words):
    with ollama(lambda request: reply) as real:
        model = start(mode="record", url=real.url)
        scenario = model.begin()
        assert model.send("hi").status == 500
    with pytest.raises(Broken, match=f"The real model at {real.url}.*{words}"):
        scenario.raise_problems()
    scenario.end()
    assert list(tmp_path.rglob("*.json")) == []


def test_a_real_model_that_is_down_breaks_the_scenario(start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        model = start(mode="live", kind="openai", url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        scenario = model.begin()
        model.send("hi")
    with pytest.raises(Broken, match="refused the connection"):
        scenario.raise_problems()


def test_a_request_that_the_real_model_refuses_is_the_targets_own_affair(start):
    with ollama(lambda request: Reply({"error": "does not support tools"}, 400)) as real:
        model = start(mode="live", url=real.url)
        scenario = model.begin()
        response = model.send("hi")
    assert (response.status, response.json()) == (400, {"error": "does not support tools"})
    scenario.raise_problems()


@pytest.fixture
def record(start):
    """Records (prompt, reply) pairs as one scenario, and gives a stand-in that replays them."""

    def record(*exchanges, own="user-aaa", **settings):
        replies = iter([reply for _, reply in exchanges])
        with Server(lambda request: completion(request, next(replies))) as real:
            model = start(mode="record", kind="openai", url=real.url, model="big", **settings)
            scenario = model.begin()
            scenario.own(own)
            assert [model.ask(prompt) for prompt, _ in exchanges] == [reply for _, reply in exchanges]
            scenario.end()
        return start(mode="replay")

    return record


def test_a_cassette_is_readable_and_holds_no_secret(record, prompts, tmp_path):
    record((prompts.chat("Ann", "Is sk-cassette-1 my key?"), "Yes,\nsk-cassette-1"), api_key="sk-cassette-1")
    (path,) = (tmp_path / "fixtures/cassettes/mine").iterdir()
    cassette = json.loads(path.read_text())
    assert (cassette["format"], cassette["scenario"], cassette["source"]["model"]) == (2, "scenario", "big")
    assert cassette["calls"][0]["reply"] == ["Yes,", "***"]
    assert "sk-cassette-1" not in path.read_text()


def test_every_trial_replays_the_same_whatever_the_ids_times_and_names(record, prompts):
    def prompt(user, n):
        facts = f"Run {n}1a7910d at 2026-12-2{n}T05:0{n}:00Z in /tmp/home{n}/work, on Friday, May {n}, 2026"
        return prompts.chat("Ann", "hello", user, facts)

    model = record((prompt("user-aaa", 1), "Hi user-aaa"), (prompt("user-aaa", 2), "Hi again"))
    for user in ("user-bbb", "user-ccc"):
        scenario = model.begin()
        scenario.own(user)
        assert [model.ask(prompt(user, n)) for n in (3, 4)] == [f"Hi {user}", "Hi again"]
        assert scenario.notes == []
        scenario.end()


def test_a_drifted_prompt_is_replayed_and_reported(record, prompts):
    model = record((prompts.chat("Ann", "hello"), "Hi"), (prompts.planning("Ann"), "A plan"))
    scenario = model.begin()
    assert model.ask(prompts.chat("Ann", "hello", instructions="Be rude.")) == "Hi"
    assert model.ask(prompts.planning("Ann", goal="design a GUI")) == "A plan"
    assert "Ann's chat call has drifted" in scenario.notes[0]
    assert [note.splitlines()[1:] for note in scenario.notes] == [
        ["  - Be brief.", "  + Be rude."],
        ["  - Goal: design a CLI", "  + Goal: design a GUI"],
    ]
    scenario.raise_problems()


@pytest.mark.parametrize(
    ("key", "asked"),
    [
        ("scenario", [("Ann", "What is the capital of Spain?")]),
        ("scenario", [("Bob", "What is the capital of France?")]),
        ("scenario", [("Ann", "What is the capital of France?")] * 2),
        ("another", [("Ann", "What is the capital of France?")]),
    ],
)
def test_a_call_that_was_not_recorded_breaks_the_scenario(record, prompts, key, asked):
    model = record((prompts.chat("Ann", "What is the capital of France?"), "Paris"))
    scenario = model.begin(key)
    assert [model.send(prompts.chat(*each)).status for each in asked][-1] == 500
    with pytest.raises(Broken, match="was not recorded"):
        scenario.raise_problems()


def test_a_background_call_that_was_not_recorded_breaks_nothing(record, prompts):
    model = record(("hello", "Hi"))
    scenario = model.begin()
    assert [model.send(prompts.summary).status, model.ask("hello")] == [200, "Hi"]
    scenario.raise_problems()


def test_the_other_agent_may_open_and_each_may_react_once_more(record, prompts):
    plan = "- Task 1: @Ann - Read\n- Task 2: @Bob - Build\nOver to @{} now."
    model = record(
        (prompts.planning("Ann", "@Ann -- You're up first."), plan.format("Bob")),
        (prompts.planning("Bob", plan.format("Bob"), sender="Ann"), "I agree with @Ann."),
    )
    scenario = model.begin()
    assert model.ask(prompts.planning("Bob", "@Bob -- You're up first.")) == plan.format("Ann")
    assert model.ask(prompts.planning("Ann", plan.format("Ann"), sender="Bob")) == "I agree with @Bob."
    assert len(scenario.notes) == 1
    assert "Bob was given Ann's planning turn" in scenario.notes[0]
    reaction = prompts.chat("Bob", "I agree with @Bob.", user="Ann")
    assert model.ask(reaction) == "I agree with @Ann."
    scenario.raise_problems()
    assert [model.send(prompt).status for prompt in (reaction, prompts.planning("Ann"))] == [500, 500]


def test_a_discussion_that_stalled_when_recorded_is_not_given_its_missing_turn(record, prompts):
    opening = prompts.planning("Ann", "@Ann -- You're up first.")
    model = record((opening, "Keys first."))
    scenario = model.begin()
    model.ask(opening)
    assert model.send(prompts.planning("Bob", "Keys first.", sender="Ann")).status == 500
    with pytest.raises(Broken, match="not recorded"):
        scenario.raise_problems()


def test_a_team_that_talks_on_as_the_scenario_ends_breaks_nothing(record, prompts):
    opening = prompts.planning("Ann", "@Ann -- You're up first.")
    model = record((opening, "Keys first."))
    scenario = model.begin()
    model.ask(opening)
    recap = model.send_later(prompts.team("Ann", "SESSION RECAP (TO USER)", "Sum up."))
    wait_until(lambda: len(scenario.calls) == 2)
    scenario.end()
    assert recap.result().status == 410
    scenario.raise_problems()


def test_a_revision_waits_for_the_feedback_and_is_missed_without_it(record, prompts):
    opening, feedback = (prompts.planning("Ann", text) for text in ("You're up first.", "Add a load test."))
    model = record((opening, "Plan one, for @Bob."), (feedback, "Plan two."))
    scenario = model.begin()
    model.ask(opening)
    assert model.ask(prompts.planning("Bob", "Plan one, for @Bob.", sender="Ann")) != "Plan two."
    assert "did not make 1 call" in scenario.notes[-1]
    assert model.ask(feedback) == "Plan two."
    assert "did not make" not in "".join(scenario.notes)


def test_a_cassette_holds_no_path_of_this_machine(record, prompts, tmp_path):
    record((prompts.chat("Ann", "hello", instructions=f"See {Path.home()}/.hub and {tmp_path}"), "Hi"))
    (path,) = (tmp_path / "fixtures/cassettes/mine").iterdir()
    assert "See ~/.hub and <temporary path>" in path.read_text()


def test_a_call_that_the_scenario_did_not_wait_for_stays_unanswered(start):
    over = threading.Event()
    with ollama(lambda request: over.wait() and None) as real:
        model = start(mode="record", url=real.url)
        scenario = model.begin()
        model.send_later("hello")
        wait_until(lambda: real.requests[-1].path == "/api/chat")
        scenario.end()
        over.set()
    model = start(mode="replay")
    scenario = model.begin()
    waiting = model.send_later("hello")
    wait_until(lambda: scenario.calls and not scenario.in_flight)
    scenario.raise_problems()
    scenario.end()
    assert waiting.result().status == 410


@pytest.mark.parametrize(
    ("settings", "cassette", "words"),
    [
        ({"mode": "record"}, None, 'needs "model.url"'),
        ({"mode": "record", "url": "http://127.0.0.1:1", "fault": "rambling"}, None, "spoil the cassettes"),
        (
            {"mode": "record", "url": "http://127.0.0.1:1", "cassette": "a.json/b"},
            "{}",
            "not a writable folder",
        ),
        ({"mode": "replay"}, None, "no cassettes to replay in fixtures/cassettes/mine"),
        ({"mode": "replay", "cassette": "."}, "<<<<<<<", "a.json is not valid JSON"),
        ({"mode": "replay", "cassette": "."}, '{"format": 3}', "should have format 1 or 2, but has 3"),
        ({"mode": "replay", "cassette": "."}, '{"format": 1}', '"scenario" is missing'),
    ],
)
def test_settings_that_cannot_work_are_refused(start, tmp_path, settings, cassette, words):
    if cassette:
        (tmp_path / "a.json").write_text(cassette)
    with pytest.raises(BadInput, match=words):
        start(**settings)
