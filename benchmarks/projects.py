"""Projects like a user's, and `behave` run in them with every report on."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.bare_loop import TURNS
from benchmarks.processes import Cost, NotMeasured, measure

CHECKOUT = Path(__file__).parents[1]

_SCENARIOS_A_FILE = 20
_PYPROJECT = '[tool.behave]\npaths = ["features"]\nrunner = "hubspec.runner:Runner"\n'
_ENVIRONMENT = "from hubspec.runner import take_over\n\ntake_over(__file__)\n"
_STOPWATCH = """
import time

def after_step(context, step):
    now = time.time()
    if step.name == "Assistant replies":
        reply = [message for message in context.scene.transcript.messages if message.is_answer][-1]
        with open("lags.txt", "a") as lags:
            print(now - reply.at, file=lags)
"""


def behave(project: Path, *arguments: str, passes: int | None = None) -> Cost:
    """Only a run that succeeds counts, and only if as many scenarios pass as `passes` says."""
    with tempfile.TemporaryDirectory(prefix="hubspec-bench-") as out:
        cost = measure(
            [str(Path(sys.executable).with_name("behave")), "-D", f"out={out}", *arguments], project
        )
        if passes is not None:
            results = Path(out, "allure-results").glob("*-result.json")
            passed = sum(json.loads(path.read_bytes())["status"] == "passed" for path in results)
            if passed != passes:
                raise NotMeasured(f"{passes} scenarios should have passed, but {passed} did.")
    return cost


class Conversations:
    """The work of the bare loop, as scenarios: every message differs, and every reply is checked."""

    def __init__(self, scratch: Path, url: str, count: int) -> None:
        self._url, self._count = url, count
        self._project = new_project(scratch, [_conversation(number) for number in range(count)])
        write(
            self._project / "profiles/bot.toml", f'[target]\nkind = "openai"\nurl = "{url}"\nmodel = "bot"\n'
        )

    def in_hubspec(self, *arguments: str) -> Cost:
        return behave(self._project, "-D", "profile=bot", *arguments, passes=self._count)

    def in_mutate(self) -> tuple[Cost, int]:
        """With the number of steps that it offers. These checks miss faults, so it ends with 1."""
        command = [str(Path(sys.executable).with_name("hubspec")), "mutate", "--profile", "bot"]
        cost = measure([*command, "--json", "found.json"], self._project, exit_code=1)
        found = json.loads((self._project / "found.json").read_bytes())
        if len(found["scenarios"]) != self._count or found["untried"]:
            raise NotMeasured(f"mutate should have tried faults in all {self._count} scenarios.")
        return cost, sum(bool(each["step"]) for each in found["misses"])

    def in_bare_loop(self) -> Cost:
        script = Path(__file__).with_name("bare_loop.py")
        return measure([sys.executable, "-P", str(script), self._url, str(self._count)], self._project)

    def in_bare_threads(self, at_once: int) -> Cost:
        script = Path(__file__).with_name("bare_threads.py")
        return measure(
            [sys.executable, str(script), self._url, str(self._count), str(at_once)], self._project
        )


def reply_lags(scratch: Path, profile: str, *, scenarios: int, replies: int) -> list[float]:
    """For each reply, the seconds from the time that the hub stores with it until its step has returned."""
    project = new_project(scratch, [_awaited_replies(n, replies) for n in range(scenarios)], _STOPWATCH)
    behave(project, "-D", f"profile={profile}", passes=scenarios)
    return [float(line) for line in (project / "lags.txt").read_text().split()]


def _conversation(number: int) -> list[str]:
    orders = [f"order {number}-{turn}" for turn in range(TURNS)]
    turns = [(f'When I say "Where is {order}?"', f'Then the reply contains "{order}"') for order in orders]
    return [step for turn in turns for step in turn]


def _awaited_replies(number: int, replies: int) -> list[str]:
    """The step is waiting when the reply comes. Delays vary, so that no poll can keep time with them."""
    slow = f'And the model takes {30 + 11 * number} milliseconds to answer "It left this morning."'
    steps = ["Given I am chatting with Assistant", slow]
    for turn in range(replies):
        steps += [f'When I say "What is the status of order {number}-{turn}?"', "Then Assistant replies"]
    return steps


def new_project(scratch: Path, scenarios: list[list[str]], hooks: str = "") -> Path:
    root = Path(tempfile.mkdtemp(dir=scratch))
    write(root / "pyproject.toml", _PYPROJECT)
    write(root / "environment.py", _ENVIRONMENT + hooks)
    write(root / "steps/library.py", "import hubspec_steps\n")
    for first in range(0, len(scenarios), _SCENARIOS_A_FILE):
        lines = [f"Feature: Orders from {first}"]
        for number, steps in enumerate(scenarios[first : first + _SCENARIOS_A_FILE], first):
            lines += ["", f"  Scenario: Customer {number} asks", *(f"    {step}" for step in steps)]
        write(root / f"features/orders-{first}.feature", "\n".join(lines) + "\n")
    return root


def write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
