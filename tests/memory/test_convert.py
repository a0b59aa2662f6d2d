"""Honcho's unified tests become features that send the same requests and make the same checks."""

import json
from functools import partial

import pytest

from harness import SHARED

CASES = SHARED / "reference" / "honcho" / "cases"
AWKWARD = '  Two lines,\nwith "quotes", a | and a \\ '


def step(kind, **fields):
    return {"step_type": kind, **fields}


def check(kind, **fields):
    return {"assertion_type": kind, **fields}


def query(target, *assertions, **fields):
    return step("query", target=target, assertions=assertions, **fields)


def memory(*assertions, **fields):
    return query("get_representation", *assertions, **{"observer_peer_id": "ann"} | fields)


def say(text, peer="ann", session="job", **fields):
    return step("add_message", session_id=session, peer_id=peer, content=text, **fields)


PEERS = {"ann": {"observe_me": True}, "bot": {"observe_me": False, "observe_others": True}}
START = [step("create_session", session_id="job", peer_configs=PEERS), say("I ship Rust"), step("wait")]
ASK = {"observer_peer_id": "bot", "observed_peer_id": "ann", "input": "What?"}
SCHEMA = {"type": "object", "properties": {"count": {"type": "integer"}}}
DREAM = step("schedule_dream", observer="ann", session_id="job", dream_type="card_refresh")
CARD = ["KIND: omni", "I ship Rust."]


def card(*assertions):
    return query("get_peer_card", *assertions, observer_peer_id="ann")


def context(*assertions, **fields):
    return query("get_context", *assertions, session_id="job", **fields)


def chat(*assertions, **fields):
    return query("chat", *assertions, **ASK, **fields)


def has(text, **fields):
    return check("contains", text=text, **fields)


def lacks(text, **fields):
    return check("not_contains", text=text, **fields)


def equals(text):
    return check("exact_match", text=text)


def keys(**pairs):
    return check("json_match", key_value_pairs=pairs)


def judged(prompt, **fields):
    return check("llm_judge", prompt=prompt, **fields)


SCOPE = step("create_scope", scope_id="work", session_ids=["job"])
STRUCTURED = partial(chat, reasoning_level="high", response_format=SCHEMA)

# For each: steps that follow START, a query, an assertion that holds for it, and one that does not.
PAIRS = {
    "case": ([], memory, has("RUST"), has("RUST", case_sensitive=True)),
    "no_case": ([], memory, lacks("RUST", case_sensitive=True), lacks("RUST")),
    "spaces": ([], memory, has(" Rust", case_sensitive=True), has("Rust ", case_sensitive=True)),
    "exact": ([], chat, equals("I ship Rust."), equals("I ship Rust. ")),
    "judge": ([], memory, judged("Says Go", pass_if=False), judged("Says Go")),
    "card": ([DREAM], card, keys(peer_card=CARD), keys(peer_card=None)),
    "printed": ([DREAM], card, equals(str({"peer_card": CARD})), equals(str({"peer_card": CARD[:1]}))),
    "summary": ([say("More")], partial(context, summary=True), keys(session_id="job"), keys(summary=None)),
    "tokens": ([say("More")], partial(context, max_tokens=1), has("More"), has("Rust")),
    "format": ([], STRUCTURED, keys(count=4, level="high"), keys(count="4")),
    "scope": ([say("I row", session="club"), SCOPE], partial(memory, scope="work"), has("Rust"), has("row")),
    "search": ([say("I row")], partial(memory, input="row"), has("row"), has("Rust")),
}

HOLDS = memory(has("Rust"))
HISTORY = [
    each
    for name in ("w1", "w2", "w3", "w4")
    for each in (
        step("create_session", session_id=name, peer_configs=PEERS),
        step(
            "add_messages",
            session_id=name,
            messages=[{"peer_id": "ann", "content": f"{name} {n}"} for n in range(5)],
        ),
    )
]
OTHERS = {
    "history": [*HISTORY, step("wait"), memory(has("w4 4"), session_id="w4")],
    "everything": [
        step("set_workspace_config", config={"summary": {"enabled": False}, "dream": {"enabled": False}}),
        step("set_workspace_config", config={"summary": {"messages_per_long_summary": 30}}),
        step(
            "set_session_config", session_id="job", config={"reasoning": {"custom_instructions": "Be\nbrief"}}
        ),
        say(AWKWARD, created_at="2024-03-04T08:30:05Z", config={"reasoning": {"enabled": False}}),
        step(
            "add_messages_from_fixture",
            session_id="job",
            fixture_path="talk.json",
            fixture_session_index=0,
            user_peer_id="ann",
            limit=2,
        ),
        step("wait", duration=0.01, timeout=180, flush=True, description="Let it think"),
        step("save_artifact", target="get_representation", filename="ann.json", observer_peer_id="ann"),
        chat(has("Rust"), scope=None),
        SCOPE,
        memory(has("Rust"), scope=["work"]),
    ],
    "noted": [
        say("Hi", peer="anne", session="jobs", colour="red"),
        step("wait"),
        card(check("json_match", key_value_pairs={"peer_card": None}, pass_if=False)),
        context(keys(summary=None), {"txet": "x"}),
        memory(lacks("## Deductive")),
    ],
    "unknown_peer": [memory(lacks("Rust"), observer_peer_id="anna")],
}
REFUSED = {
    "bad_step": ([step("add_mesage")], 'Did you mean "add_message"'),
    "no_observer": ([query("chat", has("x"), peer_id="ann", input="?")], "observer_peer_id is missing"),
    "no_check": ([], "checks nothing"),
    "bad_time": ([say("x", created_at="noon"), HOLDS], "created_at should be a time"),
}


@pytest.fixture(scope="module")
def converted(new_project):
    project = new_project()
    tests = OTHERS | {name: steps for name, (steps, _) in REFUSED.items()}
    for name, (before, read, true, false) in PAIRS.items():
        tests |= {f"{name}_true": [*before, read(true)], f"{name}_false": [*before, read(false)]}
    for name, steps in tests.items():
        project.write(
            f"old/{name}.json",
            json.dumps({"steps": [*START, *steps], "continue_on_failure": name == "noted"}),
        )
    turns = [{"role": role, "content": f"Turn {n}"} for n, role in enumerate(["user", "assistant", "user"])]
    project.write("old/data/talk.json", json.dumps({"sessions": [{"messages": turns}]}))
    summary = project.hubspec("convert", *sorted(project.root.glob("old/*.json")), "--to", "features/old")
    return project, summary


def test_converted_tests_keep_their_meaning(converted, honcho):
    ran = converted[0].behave("-j", "4")

    expected = {
        f"{name}_{end}": outcome
        for name in PAIRS
        for end, outcome in (("true", "passed"), ("false", "failed"))
    }
    expected |= dict.fromkeys(OTHERS, "passed") | {"unknown_peer": "broken"}
    assert ran.outcomes == expected, ran.output
    assert honcho.answer.spaces == {}

    bodies = [request.json for request in honcho.requests if request.body]
    sent = {"peer_id": "ann", "content": AWKWARD, "created_at": "2024-03-04T08:30:05+00:00"}
    assert {"messages": [sent | {"configuration": {"reasoning": {"enabled": False}}}]} in bodies
    assert {"messages": [{"peer_id": "ann", "content": "Turn 0"}]} in bodies
    assert {
        "configuration": {"dream": {"enabled": False}, "summary": {"messages_per_long_summary": 30}}
    } in bodies
    assert {"configuration": {"reasoning": {"custom_instructions": "Be\nbrief"}}} in bodies
    assert {"scope": ["work"], "max_conclusions": 100} in bodies
    assert {"query": "What?", "target": "ann", "reasoning_level": "high", "response_format": SCHEMA} in bodies
    assert "Turn 0" in (ran.folder / ran.scenario("everything")["artifacts"]["ann"]).read_text()


def test_what_changes_or_cannot_fail_is_said_in_the_file_and_the_summary(converted):
    project, summary = converted

    def text_of(name):
        lines = (project.root / f"features/old/{name}.feature").read_text().splitlines()
        return " ".join(line.strip().removeprefix("# ") for line in lines)

    notes = {
        "noted": [
            "continue_on_failure is not carried over",
            'The session "jobs" is never created',
            '"anne" speaks in "jobs" without being one of its peers',
            "steps[3].colour is unknown",
            "assertions[0].pass_if is unknown",
            "only a dream writes a card",
            'null in "summary" cannot fail',
            "names no key, so that check cannot fail",
            '"## Deductive" cannot fail',
        ],
        "unknown_peer": ['There is no peer "anna"'],
        "card_true": ["always has a full dream", "without waiting for the queue"],
        "everything": ["1 of 2 have a role with no peer"],
    }
    for name, parts in notes.items():
        assert [part for part in parts if part not in text_of(name) or part not in summary.stdout] == []
    assert "Let it think" in text_of("everything")
    assert "Let it think" not in summary.stdout
    assert "I wait up to 3 minutes for the queue" in text_of("everything")
    assert 'these messages are posted from "history.messages.jsonl"' in text_of("history")

    assert summary.code == 1
    for name, (_, reason) in REFUSED.items():
        assert reason in summary.stdout
        assert not (project.root / f"features/old/{name}.feature").exists()


@pytest.mark.skipif(not CASES.is_dir(), reason="Honcho's own cases are not beside this checkout")
def test_honchos_own_cases_convert_and_load(new_project):
    project = new_project()
    summary = project.hubspec("convert", CASES, "--to", "features")
    loaded = project.behave("--dry-run")

    assert summary.code == 0, summary.output
    assert "is unknown" not in summary.output
    assert loaded.code == 0, loaded.output
    assert f"{len(list(CASES.glob('*.json')))} scenarios loaded" in loaded.output
