"""What a `hubspec` command prints or saves: lines, and tables as text or Markdown."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.reports.console import Line, Log
from hubspec.secrets import mask
from hubspec.text.escaping import visible

Rows = Sequence[Sequence[str]]
"""The first is the header."""


def say(lines: Iterable[str]) -> None:
    Log(sys.stdout).show([Line(line) for line in lines])


def save(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(visible(mask(text)), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def text_table(rows: Rows) -> list[str]:
    cells = [[_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def markdown_table(rows: Rows) -> list[str]:
    header, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in rows)
    return [header, "|" + "---|" * len(rows[0]), *body]


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@]", r"\\\g<0>", _one_line(text))


def markdown_block(lines: Sequence[str], language: str) -> list[str]:
    """Fenced by more backticks than any line holds in a row."""
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", "\n".join(lines))])))
    return [fence + language, *lines, fence]


def _one_line(text: str) -> str:
    return visible(" ".join(text.split()))
