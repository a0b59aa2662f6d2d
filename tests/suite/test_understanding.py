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
