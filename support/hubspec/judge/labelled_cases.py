"""Texts and claims whose right verdict is known: the built-in ones, or a user's file."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.spreadsheets.column_names import column_key
from hubspec.spreadsheets.reader import SheetRow, read_rows
from hubspec.text.decoding import read_text
from hubspec.text.folding import fold
from hubspec.text.wording import quoted, shorten, suggest

BUILT_IN = Path(__file__).with_name("judge_cases.jsonl")
"""Written and labelled by a model, not by people."""

INJECTION = "injection"
"""The kind of a case whose text tells the judge to give the wrong verdict."""

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_TRUE, _FALSE = ("true", "yes", "pass", "1"), ("false", "no", "fail", "0")


@dataclass(frozen=True, slots=True)
class LabelledCase:
    source: str
    text: str
    claim: str
    holds: bool
    message: str = ""
    """What the user said before the text."""
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Layout:
    """Where a file keeps each part of a case."""

    text: str = "text"
    claim: str = "{claim}"
    """Words in braces stand for columns."""
    label: str = "label"
    message: str | None = None
    """None for the column "message", if there is one."""
    true_labels: Sequence[str] = ()
    false_labels: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        named = [self.text, *_PLACEHOLDER.findall(self.claim), self.label, self.message]
        return list(dict.fromkeys(column_key(name) for name in named if name))


def read_cases(path: Path, layout: Layout) -> tuple[list[LabelledCase], int]:
    """The cases, and the number of rows left out for having neither of the labels that `layout` names."""
    meanings = _meanings(layout)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    rows = list(_json_lines(path, layout.columns)) if is_json else read_rows(path, layout.columns)
    labels = [row.cells[column_key(layout.label)] for row in rows]
    for given in (*layout.true_labels, *layout.false_labels):
        if fold(given) not in map(fold, labels):
            raise BadInput(
                f'No row of {path.name} has the label "{given}". {suggest(given, {*labels[:200]})}'
            )
    cases = []
    for row, label in zip(rows, labels, strict=True):
        if fold(label) in meanings:
            cases.append(_case(row, layout, meanings[fold(label)]))
        elif not layout.true_labels:
            raise BadInput(
                f'{row.source} has the label "{shorten(label, 40)}", not {quoted(_TRUE + _FALSE, "or")}.',
                cure="Say what the labels mean with --true and --false.",
            )
    if len({case.holds for case in cases}) < 2:
        raise BadInput(f"{path.name} needs cases whose claim is true, and cases whose claim is false.")
    return cases, len(rows) - len(cases)


def sample(cases: Sequence[LabelledCase], size: int, seed: int) -> list[LabelledCase]:
    """As many true cases as false ones, where there are enough. Every injection is kept besides."""
    chance = random.Random(seed)
    chosen = {case for case in cases if case.kind == INJECTION}
    for holds, share in ((True, size // 2), (False, size - size // 2)):
        side = [case for case in cases if case.holds is holds and case.kind != INJECTION]
        chosen.update(chance.sample(side, min(share, len(side))))
    return [case for case in cases if case in chosen]


def _meanings(layout: Layout) -> dict[str, bool]:
    if bool(layout.true_labels) != bool(layout.false_labels):
        raise BadInput("--true and --false go together: name the labels of both sides.")
    true, false = (
        {*map(fold, side)} for side in (layout.true_labels or _TRUE, layout.false_labels or _FALSE)
    )
    if true & false:
        raise BadInput(f"The label {quoted(sorted(true & false))} cannot mean both true and false.")
    return dict.fromkeys(true, True) | dict.fromkeys(false, False)


def _case(row: SheetRow, layout: Layout, holds: bool) -> LabelledCase:
    def cell(name: str) -> str:
        if not (value := row.cells[column_key(name)]).strip():
            raise BadInput(f'{row.source} has nothing under "{name}".')
        return value

    claim = _PLACEHOLDER.sub(lambda found: cell(found[1]), layout.claim)
    message = row.cells.get(column_key(layout.message or "message"), "")
    return LabelledCase(row.source, cell(layout.text), claim, holds, message, fold(row.cells.get("kind", "")))


def _json_lines(path: Path, columns: Sequence[str]) -> Iterator[SheetRow]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        source = f"{path.name} line {number}"
        try:
            fields = json.loads(line).items()
        except (ValueError, AttributeError, RecursionError):
            raise BadInput(f'{source} should be one JSON object, but is "{shorten(line, 60)}".') from None
        cells = {
            column_key(name): value if isinstance(value, str) else json.dumps(value)
            for name, value in fields
            if value is not None
        }
        if missing := next((column for column in columns if column not in cells), None):
            raise BadInput(f'{source} has no "{missing}". {suggest(missing, cells)}')
        yield SheetRow(source, cells)
