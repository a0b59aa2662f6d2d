"""`hubspec convert` as a command: what it reads, writes, refuses and says."""

import json

import pytest

from harness import SHARED, Project

SEND = {"action": "send", "content": "hello"}
WAIT = {"action": "wait_reply"}
GREETING = {
    "name": "a-greeting",
    "description": "Says hello.",
    "tags": ["smoke test", "cafe\u0301"],
    "steps": [SEND, WAIT],
}
PROBES = [
    "assert_browser_screenshot",
    "assert_cad_render",
    "assert_music_generate",
    "assert_music_extract",
    "assert_arena_session",
]


def chat(*steps, **more):
    return json.dumps({"steps": [SEND, WAIT, *steps], **more})


REFUSED = {
    "cut-off": ('{"steps": [\n{"action": ', "not JSON: line 2"),
    "empty": (" ", "It is empty"),
    "binary": ("\0\1\2\0\0\0\xff", "not plain text"),
    "deep": ("[" * 100_000, "nested too deeply"),
    "twice": ('{"steps": [], "steps": []}', 'gives "steps" twice'),
    "list": ("[1]", "known shape"),
    "package": ('{"name": "left-pad"}', "known shape"),
    "no-steps": ('{"steps": []}', "checks nothing"),
    "only-optional": (
        json.dumps({"steps": [SEND, {"action": "assert_messages", "any_match": ["x"], "optional": True}]}),
        "checks nothing",
    ),
    "action": (chat({"action": "wait_replay"}), 'Did you mean "wait_reply"?'),
    "type": (
        chat({"action": "assert_messages", "max_chars": "many"}),
        "steps[2].max_chars should be a number",
    ),
    "pattern": (chat({"action": "assert_messages", "none_match": ["("]}), "not a valid regular expression"),
    "bounds": (chat({"action": "assert_reply_count", "count": 3, "max_count": 2}), "can never hold"),
    "no-content": (chat({"action": "send"}), "steps[2].content is missing"),
    "half": (chat({"action": "send", "content": "\ud800"}), "half a character"),
    "solo": (chat(solo_leg={"message": "x"}), "solo_leg is not converted"),
    **{name: (json.dumps({"steps": [{"action": name}]}), f"{name} is not converted") for name in PROBES},
    "taken": (chat(), "exists already"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("convert"))


@pytest.fixture(scope="module")
def ran(project):
    for name, (text, _) in REFUSED.items():
        project.write(f"old/{name}.json", text.encode("latin-1"))
    project.write("features/taken.feature", "mine")
    project.write("old/inner/greeting.json", json.dumps(GREETING).encode("utf-16"))
    project.write("old/typos.json", chat({**WAIT, "timeot": 5}, colour="red", workspace={"fixtur": "x"}))
    project.write("old/mend.json", chat(tags=["trials"]))
    return project.hubspec("convert", "old", "missing.json", "--to", "features")


def said_of(ran, name):
    return next(part for part in f"\n{ran.stdout}".split("\nold/") if part.startswith(f"{name}.json"))


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause_and_writes_nothing(ran, project, name):
    assert REFUSED[name][1] in said_of(ran, name)
    feature = project.root / f"features/{name}.feature"
    assert feature.read_text() == "mine" if name == "taken" else not feature.exists()


def test_bad_files_lose_no_other(ran, project):
    assert (ran.code, ran.stderr) == (1, "")
    assert "Cannot read missing.json" in ran.stdout
    assert f"Refused {len(REFUSED) + 1}." in ran.stdout
    assert (project.root / "features/inner/greeting.feature").read_text() == (
        "@chat @smoke-test @café\n"
        "Feature: A greeting\n"
        "  Says hello.\n"
        "\n"
        "  @a-greeting\n"
        "  Scenario: a-greeting\n"
        "    Given I am in a channel with Assistant\n"
        '    When I say "hello"\n'
        "    Then Assistant replies\n"
        "    And every reply is free of failure notices\n"
    )


def test_an_unknown_field_is_told_in_the_summary_and_in_place(ran, project):
    feature = (project.root / "features/typos.feature").read_text()
    for text in (said_of(ran, "typos"), feature):
        assert 'steps[2].timeot is unknown, and has no effect. Did you mean "timeout"?' in text
        assert "colour is unknown" in text
        assert "workspace.fixtur is unknown" in text
    assert feature.index("timeot") < feature.index("failure notices")


def test_a_file_that_will_not_load_is_pointed_out(ran):
    assert "@trials would have no effect" in said_of(ran, "mend")
    assert "1 will not load until mended" in ran.stdout


def test_converting_again_is_harmless(ran, project):
    assert project.hubspec("convert", "old/inner/greeting.json", "--to", "features/inner").code == 0


def test_neural_junkies_own_scenarios_convert_and_load(tmp_path):
    scenarios = SHARED / "reference/neural-junkie/scenarios"
    if not scenarios.is_dir():
        pytest.skip("Neural Junkie's scenarios are not beside the checkout.")
    project = Project(tmp_path)
    converted = project.hubspec("convert", scenarios, "--to", "features")
    assert converted.code == 0, converted.output
    assert "unknown" not in converted.stdout
    loaded = project.behave("--dry-run")
    assert loaded.code == 0, loaded.output
    assert "21 scenarios loaded" in loaded.stdout
