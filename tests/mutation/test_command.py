"""The verdict of `hubspec mutate`, and what it refuses. `make test` runs it on a suite that passes."""

import json

import pytest

from harness import CHECKOUT

pytestmark = pytest.mark.slow

GREETING = """
    Scenario: A plain greeting
      Given I am chatting with Assistant
      When I say "hello"
      Then Assistant replies
"""


def test_a_weakened_scenario_is_named_and_so_is_the_fault_that_it_lets_through(project):
    shipped = (CHECKOUT / "features/chat/greetings.feature").read_text(encoding="utf-8")
    weakened = shipped.replace("    And the reply is free of grounding spam\n", "")
    assert weakened != shipped
    project.feature("greetings", weakened)
    ran = project.hubspec(
        "mutate", "--fault", "grounding-spam,empty-reply", "--", "--tags=@casual-opinion-chat"
    )
    assert ran.code == 1, ran.output
    assert ')\n      Then the reply contains "Rust"' in ran.stdout
    assert "1 of 2 faults caught; 0 of 1 scenario caught more than silence." in ran.stdout
    assert "Faults that nothing caught:\n  grounding-spam (model)" in ran.stdout
    assert "caught nothing but silence:\n  An opinion comes without a tour of the workspace" in ran.stdout


def test_a_fault_of_the_model_counts_only_where_it_would_change_an_answer(project):
    project.feature("greeting", GREETING + "      And the reply is free of tool output\n")
    path = "features/greeting.feature"
    ran = project.hubspec("mutate", "--fault", "tool-dump,prose-plan,silent-agent", "--json", path)
    found = json.loads(ran.stdout)
    assert (ran.code, found["could_not_strike"], found["runs"]) == (0, ["silent-agent", "prose-plan"], 2)


def test_a_failing_suite_is_refused_before_any_fault(project):
    project.feature("greeting", GREETING + '      And the reply contains "farewell"\n')
    ran = project.hubspec("mutate", "--out", "kept")
    assert ran.code == 2
    assert "does not pass without a fault" in ran.stderr
    assert "A plain greeting (features/greeting.feature:2)" in ran.stderr
    assert [each.name for each in (project.root / "kept").iterdir()] == ["000-baseline"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--fault", "tooldump"], 'Did you mean "tool-dump"?'),
        (["--profile", "neural-junkie", "--fault", "tool-dump"], "do not pass through hubspec"),
        (["--", "-D", "out=elsewhere"], "use --out"),
        (["-D", "recheck=nowhere"], "There is no run in"),
    ],
)
def test_mistakes_are_named_and_nothing_runs(project, arguments, complaint):
    project.feature("greeting", GREETING)
    ran = project.hubspec("mutate", "--out", "kept", *arguments)
    assert (ran.code, complaint in ran.stderr) == (2, True), ran.output
    assert not (project.root / "kept").exists()
