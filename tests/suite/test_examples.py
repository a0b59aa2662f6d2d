"""Feature files that were written without sight of the code, and our own on the real hub."""

import os
import shutil

import pytest

from harness import CHECKOUT, SHARED, Project


@pytest.mark.skipif(not (SHARED / "examples").is_dir(), reason="the folder of example features is missing")
def test_the_examples_pass_as_written(tmp_path):
    project = Project(tmp_path)
    shutil.copytree(SHARED / "examples", tmp_path / "features")
    ran = project.behave()
    assert (ran.code, set(ran.outcomes.values())) == (0, {"passed"}), ran.output


@pytest.mark.skipif("NEURAL_JUNKIE_BIN" not in os.environ, reason="NEURAL_JUNKIE_BIN names no hub program")
def test_our_features_on_the_real_hub(tmp_path):
    project = Project(tmp_path)
    shutil.copytree(CHECKOUT / "features", tmp_path / "features")
    shutil.copy(CHECKOUT / "steps/desk.py", tmp_path / "steps")
    ran = project.behave("-D", "profile=neural-junkie-launched", "-j", "4")
    passed = [
        each["scenario"]["file"] for each in ran.run["scenarios"] if each["verdict"]["outcome"] == "passed"
    ]
    assert ran.code == 0, ran.output
    assert sum("/chat/" in file for file in passed) >= 8
    assert sum("/collab/" in file for file in passed) >= 6
    assert ran.outcome("A runbook delivers a grounded report") == "passed"
