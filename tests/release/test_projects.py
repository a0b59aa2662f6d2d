"""What was written for the first release keeps working. The files beside this one are never edited.

project/         its features, profiles and fixtures
phrases.jsonl    every example of its phrase book, and what it made of each
checks.feature   the checks among them, each with the outcome that it gave on the practice hub
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

import hubspec_steps  # noqa: F401
from harness import Project
from harness.expectations import for_each_scenario
from harness.steps import as_step
from hubspec import profiles
from hubspec.scene import check_profile
from hubspec.vocabulary import VOCABULARY

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
EXAMPLES = list(map(json.loads, (HERE / "phrases.jsonl").read_text(encoding="utf-8").splitlines()))
CHECKS = (HERE / "checks.feature").read_text(encoding="utf-8")
FINER_NEEDS = {"tool-arguments"}
"""Parts of a need that the release had as a whole."""


def released_project(folder):
    shutil.copytree(HERE / "project", folder, dirs_exist_ok=True)
    return Project(folder)


def test_its_features_give_the_same_verdicts(tmp_path):
    ran = released_project(tmp_path).behave("-j", "2")
    outcomes = Counter(each["verdict"]["outcome"] for each in ran.run["scenarios"])
    assert outcomes == {"passed": 97, "failed": 1, "skipped": 14}, ran.output
    # It passed only because the practice hub's search had a threshold, which Neural Junkie's has not.
    assert "finds 2 learnings" in ran.message("A search finds what is to the point")


@pytest.mark.parametrize("name", sorted(path.stem for path in (HERE / "project/profiles").iterdir()))
def test_its_profiles_load(name, monkeypatch):
    monkeypatch.setenv("NEURAL_JUNKIE_BIN", "neural-junkie")
    project = profiles.Project(HERE / "project")
    profile = profiles.load_profile(name, project)
    check_profile(profile, project)
    assert profile.name == name


@pytest.mark.parametrize("released", EXAMPLES, ids=lambda each: each["example"].partition("\n")[0])
def test_an_example_of_its_phrase_book_is_the_same_kind_of_step(released):
    example = released["example"]
    bound = VOCABULARY.bind(as_step(example))
    assert (bound.is_check, sorted(bound.needs - FINER_NEEDS)) == (released["checks"], released["needs"])
    if released["within"] and "\n" not in example and "within" not in example:
        assert VOCABULARY.bind(as_step(example, " within 3 seconds")).within == 3


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    project = released_project(tmp_path_factory.mktemp("project"))
    project.feature("checks", CHECKS)
    project.profile("default", 'extends = "fast"\n[timeouts]\nreply = "3s"')
    return project.behave("features/checks.feature", "-j", "3")


@for_each_scenario(CHECKS)
def test_a_check_of_its_phrase_book_has_the_same_outcome(checked, expected):
    expected.check(checked)
