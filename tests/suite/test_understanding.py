"""The shipped chat scenarios ask more of a model than to repeat the question."""

import shutil

from harness import CHECKOUT, Project

ECHO = """
extends = "default"

[[rules]]
stage = "chat"
reply = "You said: {{ topic }}"
"""


def test_a_model_that_only_echoes_fails_most_chat_scenarios(tmp_path):
    project = Project(tmp_path)
    shutil.copytree(CHECKOUT / "features/chat", tmp_path / "features/chat")
    project.write("fixtures/scripts/echo.toml", ECHO)
    project.profile("default", 'extends = "fast"\n[model]\nscript = "echo"')

    ran = project.behave()

    outcomes = list(ran.outcomes.values())
    assert set(outcomes) == {"passed", "failed"}, ran.output
    assert outcomes.count("failed") >= 0.7 * len(outcomes), ran.output


def test_the_script_does_not_hide_a_hub_that_sends_thanks_to_the_model(tmp_path):
    project = Project(tmp_path)
    shutil.copytree(CHECKOUT / "features/chat", tmp_path / "features/chat")
    project.profile("default", 'extends = "fast"\n[target.env]\nPRACTICE_HUB_FAULT = "closure"')

    ran = project.behave("--tags", "@thanks-closure")

    assert ran.outcome("Thanks closes the conversation") == "failed", ran.output
