"""Pass rates and their comparison, from the real behave to the real `hubspec compare`."""

import pytest

from harness import Project, Server, completion

SCENARIO = """
@pass_rate=80
Scenario: Question {0}
  When I say "{0}"
  And I save the reply as "answer"
  Then the reply contains "right"
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    wrong = []

    def bot(request):
        return completion(request, "wrong" if request.json["messages"][-1]["content"] in wrong else "right")

    with Server(bot) as server:
        project = Project(tmp_path_factory.mktemp("repeated"))
        project.bot(server.url, 'prompts = ["prompt.md"]')
        project.feature("ten", "".join(map(SCENARIO.format, range(10))))
        project.write("prompt.md", "Be right.")
        before = project.behave()
        wrong.append("7")
        project.write("prompt.md", "Be brief.")
        return project, before, project.behave()


def test_nine_that_always_pass_do_not_make_up_for_one_that_never_does(runs):
    _, before, after = runs
    assert (before.code, after.code) == (0, 1), after.output
    assert [name for name, outcome in after.outcomes.items() if outcome != "passed"] == ["Question 7"]
    assert "Shown to pass less than 80% of the time: 0 of 3" in after.message("Question 7")
    assert after.scenario("Question 0")["verdict"]["tally"]["trials"] == 18


def test_compare_finds_the_scenario_the_prompt_and_the_artifact(runs):
    project, before, after = runs
    ran = project.hubspec("compare", before.folder, after.folder)
    assert ran.code == 1, ran.output
    assert all(words in ran.stdout for words in ("1 worse, 9 cannot tell", "prompt.prompt.md", "+wrong"))
    assert "More than one thing" not in ran.stdout
