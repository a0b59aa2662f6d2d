"""A run on a real Ollama is recorded, and replays without it. `make test-live` runs this."""

import os
import shutil
import socket

import pytest

from harness import CHECKOUT, Project

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(1800)]

SELECTION = ("--tags", "@channels or @planning-two-agent", "-D", "rounds=1", "-D", "messages=2")
PROFILE = """
    extends = "live"

    [model]
    options = { max_tokens = 48 }

    [timeouts]
    reply = "3m"
"""


@pytest.fixture
def project(request, tmp_path):
    if "real_model" not in request.config.getoption("markexpr"):
        pytest.skip("it needs a real model: make test-live")
    if not (os.environ.get("OLLAMA_URL") and os.environ.get("OLLAMA_MODEL")):
        pytest.skip("set OLLAMA_URL and OLLAMA_MODEL to a running Ollama and a model that it has pulled")
    project = Project(tmp_path)
    for folder in ("features/chat", "features/collab"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    project.profile("short", PROFILE)
    project.env["HUBSPEC_PROFILE"] = "short"
    return project


def verdicts(ran):
    return {name: (outcome, failed_step(ran, name)) for name, outcome in ran.outcomes.items()}


def failed_step(ran, name):
    (attempt,) = ran.scenario(name)["attempts"]
    return next((number for number, step in enumerate(attempt["steps"]) if step["outcome"] != "passed"), None)


def replies(ran):
    transcripts = (each for name in ran.outcomes for each in ran.transcript(name)["transcripts"])
    calls = (
        call for transcript in transcripts for call in transcript["events"] if call["type"] == "model call"
    )
    return [call["reply"] for call in calls if call["reply"] and not call["background"]]


def test_a_replay_without_the_model_gives_the_verdicts_of_the_live_run(project):
    live = project.start_behave(*SELECTION, env={"MODEL_MODE": "record"}).finish(timeout=1200)
    assert set(live.outcomes.values()) <= {"passed", "failed"}, live.output
    assert len(replies(live)) >= len(live.outcomes) == 4, live.output

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        replay = project.behave(*SELECTION, env={"MODEL_MODE": "replay", "OLLAMA_URL": nowhere})

    assert verdicts(replay) == verdicts(live), replay.output
    assert len(replies(replay)) == len(replies(live)), replay.output
    assert replay.code == live.code
