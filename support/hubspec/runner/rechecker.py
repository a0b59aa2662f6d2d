"""A suite's checks, run in this process on any conversation that a caller brings."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from behave.configuration import Configuration
from behave.parser import parse_steps

from hubspec.conversation import Transcript
from hubspec.profiles import Need, Options, Project
from hubspec.results import Attempt, Outcome
from hubspec.runner.behave.steps import bind
from hubspec.runner.cases import Case, PlannedStep
from hubspec.runner.masked_streams import masked
from hubspec.runner.setup import Setup, set_up
from hubspec.runner.signals import Signals
from hubspec.runner.worker import Worker


class Rechecker:
    def __init__(self, setup: Setup, worker: Worker, signals: Signals) -> None:
        self.suite = setup.suite
        self._worker, self._signals = worker, signals

    def recheck(self, case: Case, recording: Transcript) -> Attempt:
        """With its hooks and the rules that apply to it."""
        attempt = self._worker.recheck(case, recording)
        if self._signals.received:
            raise KeyboardInterrupt
        return attempt

    def try_step(self, case: Case, place: int, text: str, recording: Transcript) -> Outcome:
        """How one more check would fare before the step at `place`. `text` has no keyword."""
        (step,) = parse_steps(f"Then {text}")
        before = [each for each in case.steps[:place] if not _asks_the_judge(each)]
        after = [each for each in case.steps[place:] if not _asks_the_judge(each)]
        steps = [*before, PlannedStep(step, step.name, bind(step)), *after]
        results = self.recheck(replace(case, steps=steps), recording).steps
        return [each for each in results if each.line][len(before)].outcome


def _asks_the_judge(step: PlannedStep) -> bool:
    return bool(step.bound and step.bound.is_check and Need.JUDGE in step.bound.needs)


@contextlib.contextmanager
def open_rechecker(project: Project, arguments: Sequence[str]) -> Iterator[Rechecker]:
    """For what behave would select with `arguments`. Standard output stays free of what hooks print."""
    with contextlib.chdir(project.root), contextlib.redirect_stdout(masked(sys.stderr)):
        config: Any = Configuration(list(arguments))
        config.base_dir = str(project.root)
        setup = set_up(config, project, Options.read(config.userdata, project))
        with Signals() as signals, contextlib.closing(Worker(setup, signals, lambda event: None)) as worker:
            yield Rechecker(setup, worker, signals)
