"""Failures that are expected: the profile lists them, or their scenario is tagged @known_failure."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from behave.tag_expression import make_tag_expression  # type: ignore[attr-defined]

from hubspec.errors import BadInput
from hubspec.profiles import KnownFailure, Profile
from hubspec.results import Attempt, Outcome, Verdict
from hubspec.runner.behave.steps import AFTER_THE_STEPS
from hubspec.runner.cases import Case, PlannedStep
from hubspec.runner.loading import load_suite
from hubspec.runner.setup import Setup
from hubspec.text.folding import fold
from hubspec.text.wording import shorten, suggest

_REPLIES = "{agent} replies"
"""The check for which a missing reply is the mismatch."""


@dataclass(frozen=True)
class Expectation:
    why: str
    places: frozenset[str]
    """Where it may fail, as `Problem.where` says it."""
    without_a_check: frozenset[str]
    """Those of the places where an error or silence may be the known failure itself."""
    if_it_passes: str


def expectations(setup: Setup) -> dict[str, list[Expectation]]:
    """By scenario id. Refuses an entry of the profile that names no scenario or step, selected or not."""
    cases, profile = setup.suite.cases, setup.profile
    found = {case.info.id: [_tagged(case)] for case in cases if case.known_failure}
    stale, cases_in = [], cache(partial(_every_case, setup))
    for entry in profile.known_failures:
        listed = _listed(entry, [case for case in cases if case.info.file == _file(entry)], profile)
        for name, expectation in listed.items():
            found.setdefault(name, []).append(expectation)
        if not listed and (complaint := _complaint(entry, cases_in(_file(entry)))):
            stale.append(complaint)
    if stale:
        raise BadInput(
            f'The profile "{profile.name}" lists known failures that do not exist:',
            details=stale,
            cure="Correct or remove these entries of known_failures.",
        )
    return found


def allow_known_failure(verdict: Verdict, attempts: list[Attempt], expected: list[Expectation]) -> Verdict:
    """`verdict`, given what was expected. Nothing but the expected failure is ever excused."""
    if not expected or verdict.outcome is Outcome.SKIPPED:
        return verdict
    failed = [attempt for attempt in attempts if attempt.outcome is Outcome.FAILED]
    broken = any(attempt.outcome is Outcome.BROKEN for attempt in attempts)
    if not failed:
        if broken or verdict.outcome is Outcome.BROKEN:
            return replace(verdict, outcome=Outcome.BROKEN)
        return replace(verdict, outcome=Outcome.FAILED, reason=expected[0].if_it_passes)
    places = frozenset().union(*(each.places for each in expected))
    if stray := next((each for each in failed if each.problems[0].where not in places), None):
        reason = f'It failed at "{shorten(stray.problems[0].where)}", which is not where it is known to fail.'
        return replace(verdict, outcome=Outcome.FAILED, reason=reason)
    needing_a_check = places.difference(*(each.without_a_check for each in expected))
    for first in (each.problems[0] for each in failed):
        if first.before_the_check and first.where in needing_a_check:
            reason = "The check that is known to fail never ran: " + " ".join(
                [first.message, *first.details[:1]]
            )
            return replace(verdict, outcome=Outcome.FAILED, reason=shorten(reason, 300))
    if more := next(
        (problem for each in failed for problem in each.problems if problem.where not in places), None
    ):
        reason = f"It failed as is known, but there is more. {shorten(more.where)}: {shorten(more.message)}"
        return replace(verdict, outcome=Outcome.BROKEN, reason=reason)
    if verdict.outcome is Outcome.BROKEN or any(map(_has_broken_step, failed)):
        return replace(verdict, outcome=Outcome.BROKEN)
    why = next(each.why for each in expected if failed[0].problems[0].where in each.places)
    return replace(verdict, outcome=Outcome.KNOWN, reason=why)


def _has_broken_step(attempt: Attempt) -> bool:
    return any(step.outcome is Outcome.BROKEN for step in attempt.steps)


def _tagged(case: Case) -> Expectation:
    return Expectation(
        " ".join(case.info.description.split()) or "Tagged @known_failure.",
        frozenset({AFTER_THE_STEPS, *map(_where, case.steps)}),
        frozenset({AFTER_THE_STEPS, *map(_where, filter(_asks_for_a_reply, case.steps))}),
        "It passed, but is tagged @known_failure. If the fault is mended, remove the tag.",
    )


def _listed(entry: KnownFailure, cases: list[Case], profile: Profile) -> dict[str, Expectation]:
    surprise = (
        f'It passed, but the profile "{profile.name}" lists it as a known failure. '
        "If the fault is mended, remove the entry."
    )
    found = {}
    for case in cases:
        if _is_named(entry, case) and (steps := list(_listed_steps(entry, case))):
            direct = (
                each for each in steps if _asks_for_a_reply(each) or (each.bound and not each.bound.is_check)
            )
            found[case.info.id] = Expectation(
                entry.why, frozenset(map(_where, steps)), frozenset(map(_where, direct)), surprise
            )
    return found


def _where(planned: PlannedStep) -> str:
    return f"{planned.step.keyword} {planned.text}"


def _asks_for_a_reply(planned: PlannedStep) -> bool:
    return planned.bound is not None and planned.bound.phrase.expression == _REPLIES


def _file(entry: KnownFailure) -> str:
    return entry.file.replace("\\", "/").removeprefix("./")


def _outline(case: Case) -> object | None:
    parent = case.scenario.parent
    return parent if parent.type == "scenario_outline" else None


def _is_named(entry: KnownFailure, case: Case) -> bool:
    """The name of an outline stands for all its rows."""
    outline = _outline(case)
    return fold(entry.scenario) in (fold(case.info.name), fold(getattr(outline, "name", case.info.name)))


def _listed_steps(entry: KnownFailure, case: Case) -> Iterator[PlannedStep]:
    """A step may be given with or without its keyword, and in an outline with its <column>s left in."""
    templates = {step.line: step.name for step in getattr(_outline(case), "steps", ())}
    for planned in case.steps:
        keyword = planned.step.keyword
        for text in {planned.text, templates.get(planned.step.line, planned.text)}:
            if _plain(entry.step) in (_plain(text), _plain(f"{keyword} {text}")):
                yield planned


def _plain(step: str) -> str:
    return fold(step).rstrip(".:")


def _every_case(setup: Setup, file: str) -> list[Case] | None:
    """All cases of `file`, selected or not. None if it has mistakes, which a run of that file reports."""
    path = setup.project.find(file)
    if path is None or not path.is_file():
        return []
    config = copy.copy(setup.config)
    config.paths, config.tags, config.tag_expression = [str(path)], "", make_tag_expression("")
    config.name = config.include_re = config.exclude_re = None
    try:
        return load_suite(config, setup.project, defines={}).cases
    except BadInput:
        return None


def _complaint(entry: KnownFailure, cases: list[Case] | None) -> str:
    """What is wrong with an entry that fits no selected scenario. Nothing, if it fits another."""
    if cases is None:
        return ""
    if not cases:
        return f"There is no file {entry.file}."
    named = [case for case in cases if _is_named(entry, case)]
    if not named:
        names = {case.info.name for case in cases}
        return f'{entry.file} has no scenario "{entry.scenario}". {suggest(entry.scenario, names)}'
    if any(any(_listed_steps(entry, case)) for case in named):
        return ""
    steps = {planned.text for planned in named[0].steps}
    return f'"{entry.scenario}" in {entry.file} has no step "{entry.step}". {suggest(entry.step, steps)}'
