"""Applying the `@always` rules to the conversation of a scenario that has ended."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hubspec.errors import EmptyText, NothingToCheck, Unseen
from hubspec.results import Outcome, Problem, StepResult
from hubspec.runner.behave.hooks import HookCaller
from hubspec.runner.behave.problems import outcome_of, problem_of
from hubspec.runner.behave.step_recorder import StepRecorder
from hubspec.runner.behave.steps import argument_of
from hubspec.runner.cases import Case, PlannedStep
from hubspec.scene import Scene

KEYWORD = "Always"


def apply_rule(
    rule: Case,
    scene: Scene,
    perform: Callable[[PlannedStep], None],
    hooks: HookCaller,
    recorder: StepRecorder,
) -> tuple[list[Outcome], Problem | None]:
    """The outcome of each step, and the first breach. A step that was not put to the test is skipped."""
    outcomes, problem = [], None
    recorder.open_nested(StepResult(KEYWORD, rule.info.name, 0))
    for planned in rule.steps:
        recorder.open_nested(
            StepResult(planned.step.keyword, planned.text, 0, argument=argument_of(planned.step))
        )
        hooks.context.layer.update(text=planned.step.text, table=planned.step.table)
        was_tested: list[bool] = []
        errors = hooks.guard(planned.text, partial(_try, scene, partial(perform, planned), was_tested))
        outcomes.append(
            outcome_of(errors[0].error) if errors else Outcome.PASSED if any(was_tested) else Outcome.SKIPPED
        )
        recorder.close(outcomes[-1])
        if errors:
            problem = _naming(rule, planned, problem_of(errors[0].error, ""), outcomes[-1])
            break
    recorder.close(
        outcomes[-1] if problem else Outcome.PASSED if Outcome.PASSED in outcomes else Outcome.SKIPPED
    )
    return outcomes, problem


def _try(scene: Scene, perform: Callable[[], None], was_tested: list[bool]) -> None:
    try:
        was_tested.append(scene.as_a_rule(perform))
    except EmptyText:
        raise
    except (NothingToCheck, Unseen):
        was_tested.append(False)


def _naming(rule: Case, planned: PlannedStep, problem: Problem, outcome: Outcome) -> Problem:
    what = "breaks" if outcome is Outcome.FAILED else "cannot be checked against"
    place = f"{rule.info.file}:{planned.step.line}"
    return replace(
        problem,
        where=f"{KEYWORD} {rule.info.name}",
        message=f'This conversation {what} the rule "{rule.info.name}" ({place}).',
        details=(f"{planned.step.keyword} {planned.text}", problem.message, *problem.details),
    )
