"""The rows of `@conversations` scenarios. There may be thousands, so a report counts them and names a few."""

from collections import Counter
from collections.abc import Iterable

from hubspec.results import Outcome, ScenarioInfo, ScenarioResult
from hubspec.text.wording import count


class FirstRows:
    """Lets through every result, except for a scenario's recorded rows of one outcome after the first few."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._seen = Counter[tuple[str, Outcome]]()

    def __call__(self, result: ScenarioResult) -> bool:
        if not result.scenario.is_recorded_row:
            return True
        self._seen[key := (result.scenario.part_of, result.verdict.outcome)] += 1
        return self._seen[key] <= self._most

    def left_out(self, *outcomes: Outcome) -> int:
        return sum(max(0, seen - self._most) for (_, each), seen in self._seen.items() if each in outcomes)


def counted(results: Iterable[ScenarioResult]) -> list[tuple[ScenarioInfo, str]]:
    """For each such scenario, its first row and a text such as "200 conversations: 157 passed, 43 failed"."""
    found: dict[str, tuple[ScenarioInfo, Counter[Outcome]]] = {}
    for result in (each for each in results if each.scenario.is_recorded_row):
        found.setdefault(result.scenario.part_of, (result.scenario, Counter()))[1][
            result.verdict.outcome
        ] += 1
    return [
        (
            row,
            f"{count(seen.total(), 'conversation')}: "
            + ", ".join(f"{seen[o]} {o}" for o in Outcome if seen[o]),
        )
        for row, seen in sorted(found.values(), key=lambda each: (each[0].file, each[0].line))
    ]
