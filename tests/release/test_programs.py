"""The Python that the first release's manual showed, as it stood there. manual/ is never edited."""

import pkgutil
import shutil
from pathlib import Path

import pytest

from harness import Project, Server, echo_bot

HERE = Path(__file__).parent
NAMED_IN_PROSE = [
    "hubspec.authoring.checking:check_text",
    "hubspec.authoring.fixing:fix_text",
    "hubspec.errors:Failed",
    "hubspec.experiments.doctor:examine",
    "hubspec.practice:serve",
    "hubspec.runner:Runner",
    "hubspec.runner:take_over",
    *(f"hubspec.vocabulary:{name}" for name in ("given", "when", "then", "subject", "check")),
    *(f"hubspec.targets:{name}" for name in ("Chat", "Room", "Session", "Setting", "Teamwork", "Visit")),
    *(f"hubspec.targets.capabilities:{name}" for name in ("Chat", "Commands", "Job", "Room", "Teamwork")),
]
WHAT_IT_DESCRIBED = """
    from hubspec.checks.subjects import Passage, Subject
    from hubspec.vocabulary import given, subject, then


    class Basket:
        def __init__(self, scene):
            self.items = []


    @given("I have {string} in my basket")
    def add(scene, item):
        scene.part(Basket).items.append(item)


    @then("my basket is full")
    def is_full(scene):
        assert scene.part(Basket).items, "It is empty."


    @subject("my basket")
    def basket(scene):
        items = scene.part(Basket).items
        return Subject(lambda: [Passage("My basket", ", ".join(items))], scene.waiting.settle)
"""
SHOUTS_AND_CALLS = """
    from shouter import Answer, ShoutDriver

    from hubspec.conversation import ToolCall
    from hubspec.profiles import Need


    class CallingDriver(ShoutDriver):
        offers = ShoutDriver.offers | {Need.TOOL_CALLS}

        def ask(self, messages):
            return Answer(super().ask(messages).text, tool_calls=[ToolCall("shout", {"volume": 11})])
"""


def shown(name):
    return (HERE / "manual" / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMED_IN_PROSE)
def test_a_name_is_still_there(name):
    assert callable(pkgutil.resolve_name(name))


def test_phrases_and_steps_of_ones_own(tmp_path):
    project = Project(tmp_path)
    project.write("steps/phrases.py", shown("own_phrases"))
    project.write("steps/behave_steps.py", shown("own_behave_step"))
    project.write("steps/basket.py", WHAT_IT_DESCRIBED)
    project.feature(
        "own",
        """
        Scenario: Passes
          Given I have "pears" in my basket
          When I ask about order 7
          Then the reply begins with "You said"
          And the order is acknowledged
          And my basket is full
          And my basket contains "pears"
        Scenario: Begins otherwise
          When I ask about order 7
          Then the reply begins with "Zz"
        Scenario: Empty basket
          Then my basket is full
        """,
    )
    with Server(echo_bot) as bot:
        project.bot(bot.url)
        ran = project.behave()
    assert ran.outcomes == {"Passes": "passed", "Begins otherwise": "failed", "Empty basket": "failed"}


def test_a_scenario_without_behave(tmp_path):
    program = f"{shown('without_behave')}\nprint(len(scene.transcript.messages))"
    ran = Project(tmp_path).start("python", "-c", program).finish()
    assert (ran.code, ran.stdout) == (0, "2\n"), ran.output


@pytest.mark.parametrize(("kind", "tools"), [("shout", "skipped"), ("calling", "passed")])
def test_a_driver_of_ones_own(tmp_path, kind, tools):
    project = Project(tmp_path)
    project.write("site/shouter.py", shown("shout_driver"))
    project.write("site/caller.py", SHOUTS_AND_CALLS)
    project.write("site/shouter-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shouter\nVersion: 1\n")
    project.write(
        "site/shouter-1.dist-info/entry_points.txt",
        "[hubspec.targets]\nshout = shouter:ShoutDriver\ncalling = caller:CallingDriver\n",
    )
    project.feature(
        "shout",
        """
        Scenario: Shout
          When I say "hi"
          Then the reply is exactly "HI"
        Scenario: Tools
          When I say "hi"
          Then Assistant calls the tool "shout" with:
            | volume | 11 |
        """,
    )
    with Server(lambda request: request.json["line"].upper()) as server:
        project.profile("default", f'[target]\nkind = "{kind}"\nurl = "{server.url}"')
        ran = project.behave(env={"PYTHONPATH": str(tmp_path / "site")})
    assert ran.outcomes == {"Shout": "passed", "Tools": tools}, ran.output


def test_reading_a_run(tmp_path):
    shutil.copytree(HERE / "run", tmp_path / "reports/latest")
    ran = Project(tmp_path).start("python", "-c", shown("reading_a_run")).finish()
    assert ran.stdout.splitlines() == ["A tool call passed 2", "An error failed 2", "A plan passed 8"], (
        ran.output
    )
