"""Scenarios in which an agent edits a workspace, converted and then run."""

import json

import pytest

from harness import Project

CHANGE = "[FILE_CHANGE]\noperation: create\npath: notes.md\n```new\nalpha beta\n```\n[/FILE_CHANGE]"
AGENT = {"conversation_mode": "code", "editor_mode": "agent"}


def step(action, **fields):
    return {"action": action, **fields}


def work(reply, *checks, until=(), **more):
    steps = [step("send", content=f"Please say: {reply}", metadata=AGENT), step("wait_reply", **dict(until))]
    usual = {"channel": "implement-scenarios", "target_agent": "BackendEngineer"}
    return usual | {"workspace": {"fixture": "minimal-repo"}, "steps": [*steps, *checks], **more}


def written(*checks, **more):
    return work(f"Done.\n{CHANGE}", *checks, **more)


SAMPLES = {
    "delivers": (
        written(
            step(
                "assert_messages", contains_all=["done"], none_match=["sorry"], any_match_optional=["zebra"]
            ),
            step("assert_file_exists", path="notes.md", contains="alpha"),
            step("assert_file_absent", path="other.md"),
            step("assert_files_unchanged", paths=["README.md"]),
            step(
                "assert_message_metadata",
                require_keys=["terminal_reason"],
                equals={"terminal_reason": "stop"},
            ),
            until={
                "until_files_exist": ["notes.md"],
                "until_file_match": {"path": "notes.md", "any_match": ["beta"]},
            },
            expect_deliverables=[{"path": "notes.md", "for_question": {"contains_all": ["alpha", "beta"]}}],
        ),
        None,
    ),
    "waits-for-other-words": (
        written(until={"until_file_match": {"path": "notes.md", "contains": "gamma"}}),
        "gamma",
    ),
    "still-there": (written(expect_deliverables=[{"path": "README.md", "must_exist": False}]), "exists"),
    "no-outcome": (written(until={"until_metadata_keys": ["session_outcome"]}), '"session_outcome"'),
    "other-metadata": (
        work("Hi", step("assert_message_metadata", match={"terminal_reason": "^len"})),
        "^len",
    ),
    "nothing-read": (work("Hi", step("assert_impl_outcome", files_read_any=["a.go"])), "session_outcome"),
    "only-talks": (work("A plan.", step("assert_no_file_change"), expect_no_deliverables=True), None),
    "proposes": (written(step("assert_no_file_change"), expect_no_deliverables=True), "was proposed"),
    "changes": (written(step("assert_no_file_change")), "notes.md"),
    "forbidden-command": (
        work(
            "```bash\nrm -rf .\n```",
            step("assert_suggested_commands", none_match=[r"rm\s+-rf"], optional=True),
        ),
        "rm -rf",
    ),
}
REFUSED = {
    'The parity scenario "builds" is not converted: assert_shell': work(
        "Hi", step("assert_shell", command="make"), name="builds", channel="parity-scenarios"
    ),
    'The user-flows scenario "finds" is not converted: api_semantic_search': {
        "name": "finds",
        "channel": "user-flow-scenarios",
        "steps": [step("api_semantic_search")],
    },
    'The ide scenario "hovers" is not converted: assert_http': {
        "name": "hovers",
        "steps": [step("assert_http")],
    },
}


@pytest.fixture(scope="module")
def moved(move):
    return move({name: sample for name, (sample, _) in SAMPLES.items()})


@pytest.mark.parametrize("name", SAMPLES)
def test_it_passes_or_fails_as_the_json_says(moved, name):
    moved.expect(name, SAMPLES[name][1])


def test_what_no_phrase_can_say_is_refused_by_family_and_name(tmp_path):
    project = Project(tmp_path)
    for number, sample in enumerate(REFUSED.values()):
        project.write(f"old/{number}.json", json.dumps(sample).encode())
    converted = project.hubspec("convert", "old", "--to", "features")
    assert [reason for reason in REFUSED if reason not in converted.stdout] == []
    assert (converted.code, "Did you mean" in converted.stdout) == (1, False)
