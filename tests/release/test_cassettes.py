"""Every release replays the cassettes in cassettes/, so never record them again.

They hold SmolLM2-135M's answers to the practice hub, cut off by a token limit.
"""

import shutil
from pathlib import Path

import pytest

from harness import Project, Server

KEPT = Path(__file__).with_name("cassettes")
RECORDED = """
    Scenario: A question
      Given I am chatting with Backend
      When I say "What is a mutex?"
      Then the reply contains "only one thread"

    Scenario: A discussion
      Given the discussion is limited to 1 round and 2 messages
      And a team of Architect and Backend
      When I ask the team to "design a rate limiter"
      Then every agent speaks
      And the collaboration reaches the reviewing phase
"""
ANOTHER_QUESTION = """
    Scenario: A question
      Given I am chatting with Backend
      When I say "What is a monad?"
      Then Backend replies

    Scenario: A new scenario
      Given I am chatting with Backend
      When I say "What is a mutex?"
      Then Backend replies
"""


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    shutil.copytree(KEPT, tmp_path / "fixtures/cassettes/live")
    with Server(lambda request: None) as model:
        project.env = {"HUBSPEC_PROFILE": "live", "MODEL_MODE": "replay", "OLLAMA_URL": model.url}
        yield project
    assert model.requests == []


def test_they_replay_and_a_prompt_that_has_drifted_is_reported(project):
    (cassette,) = project.root.glob("fixtures/cassettes/live/*question*")
    cassette.write_text(cassette.read_text().replace('"lines": [', '"lines": ["Answer in rhyme.",', 1))
    project.feature("kept", RECORDED)
    ran = project.behave()
    assert ran.outcomes == {"A question": "passed", "A discussion": "passed"}, ran.output
    assert "ensures only one thread has access" in str(ran.transcript("A question"))
    assert "The prompt of BackendEngineer's chat call has drifted" in ran.stdout
    assert "- Answer in rhyme." in ran.stdout


def test_a_call_that_they_do_not_hold_is_broken(project):
    project.feature("kept", ANOTHER_QUESTION)
    ran = project.behave()
    assert (ran.code, set(ran.outcomes.values())) == (1, {"broken"}), ran.output
    assert 'It asks: "What is a monad?"' in ran.message("A question")
    assert "This scenario was not recorded" in ran.message("A new scenario")
