"""The Python examples of docs/architecture.md run."""

import re

from harness import CHECKOUT, Project

PHRASES, WITHOUT_BEHAVE = re.findall(
    r"```python\n(.*?)```", (CHECKOUT / "docs/architecture.md").read_text(encoding="utf-8"), re.DOTALL
)


def test_a_phrase_and_a_check_of_ones_own(tmp_path):
    project = Project(tmp_path)
    project.write("steps/own.py", PHRASES)
    ask = "When I ask about order 7\nThen the reply"
    project.feature(
        "own", f'Scenario: Asks\n{ask} contains "order 7"\nScenario: Begins\n{ask} begins with "Zz"'
    )
    assert project.behave().outcomes == {"Asks": "passed", "Begins": "failed"}


def test_a_scenario_without_behave(tmp_path):
    ran = (
        Project(tmp_path)
        .start("python", "-c", f"{WITHOUT_BEHAVE}\nprint(len(scene.transcript.messages))")
        .finish()
    )
    assert (ran.code, ran.stdout) == (0, "2\n"), ran.output
