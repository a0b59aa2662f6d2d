"""What `hubspec init` writes for CI and for VS Code works on a machine that has only the project."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hubspec_steps  # noqa: F401
from hubspec.authoring.init.starters import create
from hubspec.vocabulary import VOCABULARY

SERVICE = os.environ.get("CUCUMBER_LANGUAGE_SERVICE")
BAD = [
    "complete nonsense here",
    'the reply contians "a"',
    'the answer contains "a"',
    "the reply contains",
    "Assistant has replied many times",
    "I try to fly",
    "nobody replies",
]
GOOD = [
    "Assistant has replied 1 time",
    "Assistant has replied 2 times within 3 seconds",
    'Assistant calls the tool "a" within 3 seconds with:',
    r'I say "a \"b\"" to Backend.',
    "I say “hi”",
    "I say to Backend:",
    "the reply contains any of:",
    *(
        example.splitlines()[0].partition(" ")[2]
        for registry in (VOCABULARY.phrases, VOCABULARY.subjects, VOCABULARY.checks)
        for phrase in registry
        if phrase.tier
        for example in phrase.examples
    ),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    create(folder)
    return folder


def test_the_requirements_install_hubspec_from_the_project_alone(folder, tmp_path):
    assert "file:" not in (folder / "requirements.txt").read_text()
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", tmp_path, "-r", "requirements.txt"], cwd=folder, check=True)
    for name in ("bin/hubspec", "hubspec_steps/core/chat.py", "hubspec/starter/profiles/fast.toml"):
        assert (tmp_path / name).is_file()


def test_the_editors_patterns_tell_good_steps_from_bad(folder):
    glue = (folder / ".vscode/hubspec_phrases.py").read_text(encoding="utf-8")
    assert ".venv" not in (folder / ".vscode/settings.json").read_text()
    expressions = re.findall(r'^@\w+\("(.*)"\)$', glue, re.MULTILINE)
    assert "{agent} has replied {amount} times{lately}" in expressions
    assert [each for each in expressions if re.search(r"[().*\\|]", each)] == []
    any_step = re.compile(re.search(r'name="any_step", regexp="(.*)"', glue)[1])
    assert [step for step in BAD + GOOD if not any_step.fullmatch(step)] == BAD


@pytest.mark.skipif(not SERVICE, reason="set CUCUMBER_LANGUAGE_SERVICE to that npm package's folder")
def test_the_real_language_service_flags_only_the_bad_steps(folder):
    settings = json.loads((folder / ".vscode/settings.json").read_text())
    shipped = [path.read_text(encoding="utf-8") for path in folder.glob("features/**/*.feature")]
    question = {
        "glue": [str(path) for pattern in settings["cucumber.glue"] for path in folder.glob(pattern)],
        "parameterTypes": settings.get("cucumber.parameterTypes", []),
        "features": ["Feature: f\nScenario: s\n" + "".join(f"Then {s}\n" for s in BAD + GOOD), *shipped],
    }
    command = ["node", Path(__file__).with_name("language_service.cjs"), SERVICE]
    answer = json.loads(subprocess.check_output(command, input=json.dumps(question), text=True))
    assert answer["flagged"] == [f"Undefined step: {step}" for step in BAD]
    assert answer["errors"] == []
    assert any(" does not contain the word " in label for label in answer["completions"])
