"""Checks of which only some need to hold."""

from collections.abc import Mapping

from hamcrest import greater_than_or_equal_to

from hubspec.checks.mismatches import Mismatch
from hubspec.checks.queries import Query, Scope
from hubspec.checks.worded_matcher import Worded
from hubspec.errors import BadInput, Failed, NothingToCheck
from hubspec.scene import Scene
from hubspec.text.wording import count
from hubspec.vocabulary import VOCABULARY, BoundStep, Check, StepText, Table, then
from hubspec.vocabulary.tables import items


def _checks(table: Table) -> dict[str, BoundStep]:
    checks = {}
    for text in items(table):
        step = VOCABULARY.bind(StepText(text))
        if step is None or not step.is_check:
            raise BadInput(f'"{text}" is not a known check.', cure="Write each without Then or And.")
        checks[text] = step
    return checks


def _could_go_either_way(least: int, checks: Mapping[str, BoundStep]) -> None:
    if least > len(checks):
        raise BadInput(
            f"The table has only {count(len(checks), 'different row')}, so {least} of them can never hold.",
            cure="Add rows, or lower the number.",
        )


def _enough(scene: Scene, least: int, checks: Mapping[str, BoundStep], counts_as_no: type[Failed]) -> Check:
    failures, standing = [], len(scene.standing)
    for text, step in checks.items():
        try:
            step.run(scene)
        except counts_as_no as failure:
            failures.append((text, failure))
        if len(scene.standing) > standing:
            raise BadInput(f'"{text}" is about the whole scenario, so it needs a step of its own.')
    held = len(checks) - len(failures)
    lines = [f"{text}: {failure.message}" for text, failure in failures]
    if held < least and all(isinstance(failure, NothingToCheck) for _, failure in failures):
        raise NothingToCheck(
            f"{held} of {count(len(checks), 'check')} held, not at least {least}:", details=lines
        )
    fact = f"{held} of {count(len(checks), 'check')} held"
    matcher = Worded(
        greater_than_or_equal_to(least), fact, f"{fact}, not at least {least}", details=lambda _: lines
    )
    return Check(Query.one("", lambda: held, Scope()), matcher)


@then("at least {limit} of these hold(s):", table=_checks, vet=_could_go_either_way)
def enough_hold(scene: Scene, least: int, checks: Mapping[str, BoundStep]) -> Check:
    """Each row is a check, without its Then. If one cannot be carried out, the step is broken.
    A row that is repeated counts once.

    Then at least 2 of these hold:
      | the reply contains "refund"        |
      | the reply contains "14 days"       |
      | the reply is at most 50 words long |
    """
    return _enough(scene, least, checks, Failed)


@then("fewer than {limit} of these hold(s):", table=_checks, vet=_could_go_either_way, negates=enough_hold)
def too_few_hold(scene: Scene, least: int, checks: Mapping[str, BoundStep]) -> Check:
    """With `fewer than`, a row that has nothing to look at fails the step.

    Then fewer than 2 of these hold:
      | the reply contains "user name" |
      | the reply contains "password"  |
    """
    return _enough(scene, least, checks, Mismatch).negated()
