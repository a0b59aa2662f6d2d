"""Checks of which only some need to hold."""

from collections.abc import Sequence

from hubspec.errors import BadInput, Failed
from hubspec.scene import Scene
from hubspec.text.wording import count
from hubspec.vocabulary import VOCABULARY, BoundStep, StepText, Table, then
from hubspec.vocabulary.tables import items


def _checks(table: Table) -> list[tuple[str, BoundStep]]:
    checks = []
    for text in items(table):
        step = VOCABULARY.bind(StepText(text))
        if step is None or not step.is_check:
            raise BadInput(f'"{text}" is not a known check.', cure="Write each without Then or And.")
        checks.append((text, step))
    return checks


@then("at least {limit} of these hold(s):", table=_checks)
def enough_hold(scene: Scene, least: int, checks: Sequence[tuple[str, BoundStep]]) -> None:
    """Each row is a check. One that is broken, or that the target cannot make, breaks the step.

    Then at least 2 of these hold:
      | the reply contains "refund"        |
      | the reply contains "14 days"       |
      | the reply is at most 50 words long |
    """
    failures = []
    for text, check in checks:
        try:
            check.run(scene)
        except Failed as failure:
            failures.append(f"{text}: {failure.message}")
    if (held := len(checks) - len(failures)) < least:
        raise Failed(f"{held} of {count(len(checks), 'check')} held, not at least {least}.", details=failures)
