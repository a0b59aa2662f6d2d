"""Finding a step that passes on the real conversation and fails on the faulty one."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from hubspec.conversation import Transcript
from hubspec.convert import gherkin
from hubspec.errors import BadInput
from hubspec.gherkin.keywords import keywords_of
from hubspec.mutate.catches import Offer
from hubspec.mutate.recorded.strikes import Idea, Strike
from hubspec.results import Outcome
from hubspec.runner.cases import Case
from hubspec.runner.rechecker import Rechecker
from hubspec.text.decoding import read_text


class Offers:
    def __init__(self, rechecker: Rechecker, recordings: Mapping[Case, Transcript]) -> None:
        self._rechecker, self._recordings = rechecker, recordings
        self._rows: dict[tuple[str, int], list[Case]] = defaultdict(list)
        for case in recordings:
            self._rows[_outline_of(case)].append(case)
        self._passes = cache(self._passes_in_every_row)

    def for_strike(self, case: Case, strike: Strike) -> Offer | None:
        place = next_action(case, strike)
        # A step in the Background would apply to other scenarios too.
        is_shared = place < len(case.steps) - len(case.scenario.steps) + 1
        place = len(case.steps) if is_shared else place
        for text in filter(None, map(_written, strike.ideas)):
            if (
                self._passes(_outline_of(case), place, text)
                and self._rechecker.try_step(case, place, text, strike.recording) is Outcome.FAILED
            ):
                return Offer(f"{_keyword(case, place)} {text}", _last_line(case, place - 1))
        return None

    def _passes_in_every_row(self, outline: tuple[str, int], place: int, text: str) -> bool:
        return all(
            self._rechecker.try_step(row, place, text, self._recordings[row]) is Outcome.PASSED
            for row in self._rows[outline]
        )


def next_action(case: Case, strike: Strike) -> int:
    """The place of the first action after the one that led to the faulty turn, or else the end."""
    places = [place for place, step in enumerate(case.steps) if step.is_action]
    until_then = 1 + sum(each.turn < strike.turn for each in strike.recording.actions)
    return next(iter(places[until_then:]), len(case.steps))


def _outline_of(case: Case) -> tuple[str, int]:
    """The rows of an outline share their steps."""
    return case.info.file, case.steps[-1].step.line


def _written(idea: Idea) -> str | None:
    """None if it would need a doc string or escapes, or could be taken for a column or a noted name."""
    try:
        first, *below = gherkin.step(idea.wording, idea.values, idea.table)
    except BadInput:
        return None
    text = "\n".join([first, *below])
    return None if (below and not idea.table) or set(text) & set("<\\") or "{" in first else text


def _keyword(case: Case, place: int) -> str:
    """Never one that would change the type of a following And."""
    feature: Any = case.scenario.feature
    keywords = keywords_of(feature.language)
    is_followed = any(
        keywords.steps.get(each.step.keyword) == "and" for each in case.steps[place : place + 1]
    )
    goes_on = is_followed or case.steps[place - 1].step.step_type == "then"
    return keywords.word_for("and" if goes_on else "then")


def _last_line(case: Case, place: int) -> int:
    """Of that step, with its table or doc string."""
    step = case.steps[place].step
    if step.table is not None:
        return int(max([step.table.line, *(row.line for row in step.table.rows)]))
    if step.text is None:
        return int(step.line)
    lines = enumerate(map(str.strip, read_text(Path(step.filename)).split("\n")), 1)
    below = [(number, line) for number, line in lines if number > step.line and line[:1] not in "#"]
    return next((number for number, line in below[1:] if line == below[0][1][:3]), below[-1][0])
