"""Which scenarios of two runs are the same one, and whether its steps were edited in between."""

from collections import defaultdict
from typing import NamedTuple

from hubspec.results import Run, ScenarioInfo

Wording = tuple[str, ...]
"""The steps of one attempt."""


class Edit(NamedTuple):
    removed: list[str]
    added: list[str]


class Edits:
    def __init__(self, before: Run, after: Run) -> None:
        self._old, self._new = _wordings(before), _wordings(after)
        old, new = ({each.scenario.id: each.scenario for each in run.scenarios} for run in (before, after))
        gone = {row.slot: row for key, row in old.items() if row.slot and key not in new}
        self.new_ids = {
            gone[row.slot].id: key
            for key, row in new.items()
            if key not in old and row.slot in gone and row.row.items() & gone[row.slot].row.items()
        }
        """A row's id comes from its values, so a row in which some were edited has a new one."""

    def of(self, before: ScenarioInfo, after: ScenarioInfo) -> Edit | None:
        """Rows that count together may stop early, so one that only a single run has is no edit."""
        old, new = self._old[before.part_of or before.id], self._new[after.part_of or after.id]
        was, now = (
            next((each for each in one if each not in other), None) for one, other in ((old, new), (new, old))
        )
        if was is None or now is None:
            return None
        removed, added = [each for each in was if each not in now], [each for each in now if each not in was]
        return Edit(removed, added) if removed or added else Edit(list(was), list(now))  # only the order


def _wordings(run: Run) -> dict[str, dict[Wording, None]]:
    """By scenario. Most recorded rows keep no steps, so those of one scenario share theirs."""
    found: dict[str, dict[Wording, None]] = defaultdict(dict)
    for result in run.scenarios:
        for attempt in result.attempts:
            if steps := tuple(f"{each.text} {each.argument}".strip() for each in attempt.steps if each.line):
                found[result.scenario.part_of or result.scenario.id][steps] = None
    return found
