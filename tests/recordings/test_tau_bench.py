"""tau-bench's published table, from scenarios that are written from its expected actions."""

import json
import re
from collections import Counter
from itertools import groupby

import pytest

from harness import Project
from harness.project import SHARED

RUNS = SHARED / "reference/tau-bench/gpt-4o-airline.json"
WRITING = (
    "book_reservation",
    "cancel_reservation",
    "send_certificate",
    "update_reservation_baggages",
    "update_reservation_flights",
    "update_reservation_passengers",
)
PUBLISHED = {1: 0.420, 2: 0.273, 3: 0.220, 4: 0.200}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not RUNS.is_file(), reason="needs tau-bench's gpt-4o-airline.json"),
]


def cells(value, path):
    """A table's rows for these arguments. Other keys are free at any depth, but no list may be longer."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from cells(inner, f"{path}.{key}".lstrip("."))
    elif isinstance(value, list):
        yield f"length({path})", len(value)
        for place, inner in enumerate(value):
            yield from cells(inner, f"{path}[{place}]")
    else:
        yield path, json.dumps(value)


def scenario(number, task):
    actions = [each for each in task["actions"] if each["name"] in WRITING]
    times = Counter(each["name"] for each in actions)
    lines = [f"@conversations=task-{number}.jsonl @rows_must_pass=4", f"Scenario: Task {number}"]
    lines += [f'  Then the tool "{tool}" has succeeded {times[tool]} times' for tool in WRITING]
    for action in actions:
        lines.append(f'  Then the tool "{action["name"]}" has succeeded with:')
        lines += [f"    | {path} | {value} |" for path, value in cells(action["kwargs"], "")]
    lines += [f"  Then some reply contains the number {output}" for output in task["outputs"]]
    return "\n".join(lines)


def log(runs):
    items = (
        {"id": f"{each['task_id']}-{each['trial']}", "tools": WRITING, "messages": each["traj"]}
        for each in runs
    )
    return "\n".join(map(json.dumps, items))


@pytest.fixture(scope="module")
def runs():
    return sorted(json.loads(RUNS.read_bytes()), key=lambda each: (each["task_id"], each["trial"]))


@pytest.fixture(scope="module")
def ran(runs, tmp_path_factory):
    project, scenarios = Project(tmp_path_factory.mktemp("tau")), []
    for number, group in groupby(runs, key=lambda each: each["task_id"]):
        trials = list(group)
        project.write(f"fixtures/task-{number}.jsonl", log(trials))
        # A conversation that reached the benchmark's step limit is stored without its task.
        scenarios.append(
            scenario(number, next(each["info"]["task"] for each in trials if "task" in each["info"]))
        )
    project.feature("tasks", "\n\n".join(scenarios))
    project.write("fixtures/all.jsonl", log(runs))
    rules = (f'  Then the tool "{tool}" is only ever called after I say "yes"' for tool in WRITING)
    project.feature("policy", "\n".join(["@conversations=all.jsonl", "Scenario: Consent", *rules]))
    return project.behave()


def test_the_verdicts_agree_with_the_benchmarks(ran, runs):
    ours = [ran.scenario(f"Task {each['task_id']}")["attempts"][each["trial"]]["outcome"] for each in runs]
    theirs = ["passed" if each["reward"] else "failed" for each in runs]
    agreed = sum(map(str.__eq__, ours, theirs))
    print(f"{agreed} of {len(runs)} verdicts agree")
    assert agreed >= 198


def test_pass_k_is_as_published(ran):
    ours = dict(re.findall(r"pass\^(\d) ([\d.]+)%", re.search(r"Mean over 50 .*", ran.stdout)[0]))
    print(f"pass^k in percent: {ours}")
    # Two verdicts that differ move pass^k by at most 2k/200.
    assert {int(k): float(percent) / 100 for k, percent in ours.items()} == {
        k: pytest.approx(published, abs=k / 100 + 0.001) for k, published in PUBLISHED.items()
    }


def test_the_conversations_that_write_without_a_yes_are_found(ran, runs):
    def breaks_the_policy(messages):
        said = ""
        for message in messages:
            said = message["content"] if message["role"] == "user" else said
            tools = {call["function"]["name"] for call in message.get("tool_calls") or ()}
            if tools & set(WRITING) and not re.search(r"\byes\b", said, re.IGNORECASE):
                return True
        return False

    rows = (each for each in ran.run["scenarios"] if each["scenario"]["name"] == "Consent")
    found = {each["scenario"]["row"]["conversation"]: each["verdict"]["outcome"] for each in rows}
    assert Counter(found.values()) == {"passed": 157, "failed": 43}
    assert found == {
        f"{each['task_id']}-{each['trial']}": "failed" if breaks_the_policy(each["traj"]) else "passed"
        for each in runs
    }
