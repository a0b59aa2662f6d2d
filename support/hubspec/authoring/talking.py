"""A scenario that is written by talking: what I do becomes steps, and checks are tried on what followed.

Each step is first written out, then read back as `behave` would read it, and only then performed. So the
feature file cannot differ from the conversation. A check is tried as `-D recheck` tries it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from hubspec.conversation import ASSISTANT, Transcript
from hubspec.convert import gherkin
from hubspec.errors import BadInput, HubspecError
from hubspec.results import Outcome, Problem
from hubspec.runner.behave.problems import outcome_of, problem_of
from hubspec.runner.loading import meanings_in
from hubspec.scene import Scene
from hubspec.scene.recorded import Recordings
from hubspec.scene.turns import After
from hubspec.text.reading import shows_nothing
from hubspec.vocabulary import BoundStep

_AS_A_WORD = "the reply contains the word {}"

Written = tuple[str, Sequence[str]]
"""A step's keyword, and its lines."""


@dataclass
class Step:
    keyword: str
    lines: Sequence[str]
    """Without the keyword. Those after the first are its table or doc string."""
    bound: BoundStep
    outcome: Outcome = Outcome.PASSED
    problem: Problem | None = None

    def note(self, error: HubspecError | None) -> None:
        self.outcome = outcome_of(error) if error else Outcome.PASSED
        self.problem = problem_of(error, self.lines[0]) if error else None


@dataclass
class Exchange:
    """An action of mine, and the checks on what it led to."""

    action: Step
    turn: int
    checks: list[Step] = field(default_factory=list)

    @property
    def is_kept(self) -> bool:
        """An action that went wrong is left out, unless a check says what should have followed it."""
        return bool(self.checks) or not self.action.problem


class Talk:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.exchanges: list[Exchange] = []
        self.recording: Transcript = scene.recording()
        self._opening: Step | None = None
        self._bound: dict[str, BoundStep] = {}

    @property
    def partners(self) -> list[str]:
        """Whom I can choose to talk to, by the names that scenarios use. The usual one comes first."""
        if self.scene.session.answers_as_one:
            return [ASSISTANT]
        roles = {actual: role for role, actual in self.scene.profile.roster.items()}
        return sorted((roles.get(each, each) for each in self.scene.cast.online()), key=ASSISTANT.__ne__)

    @property
    def is_stuck(self) -> bool:
        """A scenario would have ended at an action that went wrong, so the conversation does too."""
        return any(each.action.problem for each in self.exchanges)

    def say(self, text: str, partner: str = ASSISTANT) -> None:
        """`partner` counts for the first message. A doc string keeps no spaces at the ends of its lines."""
        if shows_nothing(text):
            raise BadInput("There is nothing to say yet.")
        step = self._read("When", gherkin.step("I say {}", [text]))
        if _without_line_ends(step.bound.arguments[0]) != _without_line_ends(text):
            raise BadInput("A feature file cannot hold this message exactly, so it was not sent.")
        self.scene.fill(text)  # which refuses a {collaboration} that stands for nothing
        if self._opening is None:
            self._open(gherkin.step("I am chatting with {}", [gherkin.name(partner)]))
        self._act(step)

    def answer(self, *, approve: bool) -> None:
        self._act(self._read("When", [f"I {'approve' if approve else 'decline'} the request"]))

    def press(self, label: str) -> None:
        self._act(self._read("When", gherkin.step("I press the button {}", [label])))

    def check_words(self, number: int, words: str, *, must: bool) -> None:
        """`contains` does not mind spacing, so words from several lines go on one."""
        if shows_nothing(words):
            raise BadInput("Select some words in the reply, or type them.")
        words = gherkin.one_line(words)
        wording = "the reply contains {}" if must else "the reply does not contain {}"
        if must and (words[0].isdigit() or words[-1].isdigit()):  # or "114 days" would do for "14 days"
            self._try(number, whole := self._read("Then", gherkin.step(_AS_A_WORD, [words])))
            wording = wording if whole.problem else _AS_A_WORD
        self.check(number, gherkin.step(wording, [words]))

    def check(self, number: int, lines: Sequence[str]) -> None:
        """Add it after the exchange of that number, and try it."""
        checks, step = self._exchange(number).checks, self._read("Then", lines)
        if not step.bound.is_check:
            raise BadInput("This step is no check.")
        if all(each.lines != step.lines for each in checks):
            checks.append(step)
            self._try(number, step)

    def remove_check(self, number: int, place: int) -> None:
        del self._exchange(number).checks[place : place + 1]
        self._try_all()

    def steps_of(self, numbers: Sequence[int]) -> list[Written]:
        """Those exchanges with their checks, for another conversation to `repeat`."""
        kept = map(self._exchange, sorted(set(numbers)))
        steps = [self._opening, *(step for each in kept for step in (each.action, *each.checks))]
        return [(step.keyword, step.lines) for step in steps if step]

    def repeat(self, steps: Sequence[Written]) -> None:
        """Like a scenario, it ends at an action that goes wrong."""
        for keyword, lines in steps:
            if keyword == "Given":
                self._open(lines)
            elif keyword == "Then":
                self.check(len(self.exchanges) - 1, lines)
            elif self.is_stuck:
                return
            else:
                self._act(self._read(keyword, lines))

    def can_check(self, lines: Sequence[str]) -> bool:
        """Whether the target shows what that step is about."""
        return not self.scene.abilities.explain(self._read("Then", lines).bound.needs)

    def feature(self, name: str) -> str:
        kept = (each for each in self.exchanges if each.is_kept)
        steps = [step for each in kept for step in (each.action, *each.checks)]
        steps = [self._opening, *steps] if self._opening else steps
        lines, before = [], ""
        for step in steps:
            lines += [f"{'And' if step.keyword == before else step.keyword} {step.lines[0]}", *step.lines[1:]]
            before = step.keyword
        return _feature(gherkin.one_line(name), lines)

    def _open(self, lines: Sequence[str]) -> None:
        _perform(opening := self._read("Given", lines), self.scene)
        self._opening = opening

    def _act(self, step: Step) -> None:
        if self._opening is None:
            raise BadInput("Nothing has been said yet.")
        if self.is_stuck:
            raise BadInput("This conversation cannot go on.", cure="Save what you have, or start over.")
        self.exchanges.append(Exchange(step, self.scene.timeline.turn + 1))
        try:
            _perform(step, self.scene)
            self.scene.run(partial(self.scene.turns.wait, After.QUIET, to_move_on=True))
        except HubspecError as error:
            step.note(error)
        self.recording = self.scene.recording()
        self._try_all()

    def _try_all(self) -> None:
        """A check with "only ever" is also about what follows it."""
        for number, exchange in enumerate(self.exchanges):
            for check in exchange.checks:
                self._try(number, check)

    def _try(self, number: int, check: Step) -> None:
        """By itself, so that each check has a verdict although an earlier one fails."""
        stage, is_last = self.scene.stage, self._exchange(number) is self.exchanges[-1]
        kept = (each.action for each in self.exchanges if each.is_kept or is_last)
        actions = [each for each in (self._opening, *kept) if each]
        made = actions[: len(self.recording.actions)]
        if number + 2 > len(made):
            check.outcome, check.problem = actions[-1].outcome, actions[-1].problem
            return
        scene = Recordings(stage.profile, stage.project, stage.options).from_the_start(self.recording)
        try:
            for step in (*made[: number + 2], check, *made[number + 2 :]):
                _perform(step, scene)
            scene.verify_standing()
            check.note(None)
        except HubspecError as error:
            check.note(error)
        finally:
            scene.close()
        if actions[-1].outcome is Outcome.BROKEN and is_last:  # no recording shows that
            check.outcome, check.problem = Outcome.BROKEN, actions[-1].problem

    def _exchange(self, number: int) -> Exchange:
        if not 0 <= number < len(self.exchanges):
            raise BadInput("The conversation has no such message.")
        return self.exchanges[number]

    def _read(self, keyword: str, lines: Sequence[str]) -> Step:
        last = ["Then Assistant replies"]  # or a scenario of one action would be refused
        text = _feature("Draft", [f"{keyword} {''.join(lines[:1])}", *lines[1:], *last])
        if text not in self._bound:
            *meanings, _ = meanings_in(text, self.scene.project)
            if len(meanings) != 1 or meanings[0].bound is None:
                raise BadInput(
                    "Only a step of hubspec's own can be tried here.", cure="Write it in the editor."
                )
            self._bound[text] = meanings[0].bound
        return Step(keyword, list(lines), self._bound[text])


def _perform(step: Step, scene: Scene) -> None:
    run = partial(scene.run, partial(step.bound.run, scene))
    if step.bound.is_check:
        run()
    else:
        scene.act("\n".join(step.lines), run)


def _feature(name: str, lines: Sequence[str]) -> str:
    steps = (f"    {line}" if line else "" for line in lines)
    return "\n".join([f"Feature: {name}", "", f"  Scenario: {name}", *steps, ""])


def _without_line_ends(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n")]
