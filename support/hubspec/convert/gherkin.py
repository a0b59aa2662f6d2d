"""Spell any text in Gherkin so that hubspec reads the same text back."""

import importlib
import json
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from hubspec.checks import fields
from hubspec.errors import BadInput
from hubspec.gherkin import escapes
from hubspec.gherkin.misspelt_keywords import LIST_ITEM
from hubspec.runner.loading.binding import has_own_escapes, stray_marks
from hubspec.text.wording import count, join, shorten
from hubspec.vocabulary import StepText
from hubspec.vocabulary.parameters import NO_NAMES
from hubspec.vocabulary.quoting import separate

WIDTH = 100

_FENCES = {'"""': '"“”„‟', "```": "`", "'''": "'‘’‚‛"}
_UNWRITABLE = re.compile("[\0\r\ud800-\udfff]")
_LINE_BREAK = re.compile("[\n\v\f\x1c-\x1e\x85\u2028\u2029]")
_STRUCTURE = re.compile(
    r"""[@#|]|\*\s|["'`“‘]{3}|(?:given|when|then|and|but)\b|"""
    r"""(?:feature|rule|background|scenario|example)s?\b[\w ]*:""",
    re.IGNORECASE,
)
_GRAMMAR = frozenset(["a", "an", "and", "every", "i", "my", "no", "or", "the", *NO_NAMES])


@dataclass(frozen=True)
class Words:
    """Part of a step's own wording, written as it is."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Items:
    """A list: inline while it is short, else a table of one column."""

    texts: Sequence[str]
    joined_by: str = "or"


Value = str | int | Words | Items
Rows = Sequence[Sequence[str]]


def name(text: str) -> Words:
    """An agent or a peer: bare if it is a plain word."""
    is_plain = re.fullmatch(r"[^\W\d][\w-]*", text) and text.lower() not in _GRAMMAR
    return Words(text if is_plain else quote(text))


def names(texts: Sequence[str]) -> Words:
    return Words(join(str(name(text)) for text in texts))


def duration(seconds: float) -> Words:
    if seconds >= 120 and seconds % 60 == 0:
        return Words(count(int(seconds // 60), "minute"))
    number = f"{seconds:f}".rstrip("0").rstrip(".")
    return Words(f"{number} second{'' if number == '1' else 's'}")


def quote(text: str) -> str:
    if (quoted := _try_to_quote(text)) is None:
        raise BadInput(f'The text "{shorten(text, 60)}" cannot be written on one line of a step.')
    return quoted


def step(wording: str, values: Sequence[Value], table: Rows = ()) -> list[str]:
    """The lines of a step, without its keyword. Each `{}` of `wording` takes one value."""
    if any(_UNWRITABLE.search(text) for value in (*values, *map(Items, table)) for text in _texts(value)):
        raise BadInput("A text holds a NUL, a carriage return or half a character, which no step can.")
    spelled = [_inline(value) for value in values]
    moved = None if table else _too_big(wording, values, spelled)
    below = []
    if moved is not None:
        value, spelled[moved] = values[moved], ""
        if isinstance(value, Items):
            table = [[text] for text in value.texts]
        else:
            below = _doc_string(str(value))
    first, *others = wording.split("{}")
    line = first
    for index, (value, words, following) in enumerate(zip(values, spelled, others, strict=True)):
        if words is None:
            raise BadInput(
                f'The text "{shorten(" ".join(_texts(value)), 60)}" cannot be written in this step.'
            )
        line = (line.rstrip() if index == moved else line + words) + following
    below = _table(table, line) if table else below
    return [line + ":", *(f"  {each}" if each else "" for each in below)] if below else [line]


def tag(text: str) -> str:
    return "@" + re.sub(r"[\s@#,=:()]+", "-", unicodedata.normalize("NFC", one_line(text))).strip("-")


def one_line(text: str) -> str:
    return " ".join(_UNWRITABLE.sub(" ", text).split())


def comment(text: str) -> list[str]:
    return [f"# {line}" for line in _wrap(text)]


def description(text: str) -> list[str]:
    """Wrapped so that no line begins like a step, a tag, a table, a list or a heading."""
    lines: list[str] = []
    for line in _wrap(text):
        if not _STRUCTURE.match(line) and not LIST_ITEM.match(line):
            lines.append(line)
        elif lines:
            lines[-1] += f" {line}"
        else:
            lines.append(f"About: {line}")
    return lines


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), WIDTH, break_long_words=False, break_on_hyphens=False)


def _try_to_quote(text: str) -> str | None:
    if _LINE_BREAK.search(text):
        return None
    # Straight quotes cannot hold a backslash that stands before a quote, or at the end.
    spellings = ('"{}"'.format(text.replace('"', '\\"')), f"“{text}”", f"'{text}'")
    # Read each spelling back with other quoted texts after it: one that fails to close swallows them.
    wanted = ('"0" "1" "2" "3"', [text, "a", "b", "c"])
    closed = (each for each in spellings if separate(f"{each} \"a\" “b” 'c'") == wanted)
    return next((each for each in closed if not stray_marks(each)), None)


def _texts(value: Value) -> Sequence[str]:
    return value.texts if isinstance(value, Items) else [str(value)]


def _inline(value: Value) -> str | None:
    if isinstance(value, int | Words):
        return str(value)
    quoted = [each for each in map(_try_to_quote, _texts(value)) if each]
    if len(quoted) < len(_texts(value)):
        return None
    return join(quoted, value.joined_by) if isinstance(value, Items) else quoted[0]


def _too_big(wording: str, values: Sequence[Value], spelled: Sequence[str | None]) -> int | None:
    """Which value goes below the step: one that must, or else one that makes the line hard to read."""
    if None in spelled:
        return spelled.index(None)
    if len(wording) + sum(len(words or "") for words in spelled) <= WIDTH:
        return None
    # A table stands for a list only at the end of a step.
    last = len(values) - 1 if wording.endswith("{}") else None
    movable = [index for index, value in enumerate(values) if isinstance(value, str) or index == last]
    longest = max(movable, key=lambda index: len(spelled[index] or ""), default=None)
    if longest is None or any(text != text.strip() for text in _texts(values[longest])):
        return None
    value = values[longest]
    if isinstance(value, Items):
        return longest if len(value.texts) > 1 else None
    return longest if isinstance(value, str) and len(value) > WIDTH * 0.8 else None


def _doc_string(text: str) -> list[str]:
    lines = [line.rstrip() for line in text.split("\n")]
    for fence, alike in _FENCES.items():
        is_inside = any(re.fullmatch(f"[{alike}]{{3}}", line.strip()) for line in lines)
        if not is_inside and escapes.escaped(fence) not in text:
            return [fence, *lines, fence]
    raise BadInput("A text holds all three kinds of fence, so no doc string can hold it.")


def fits_a_cell(text: str) -> bool:
    """A cell has one line, and loses the space at its ends."""
    return text == text.strip() and not _LINE_BREAK.search(text) and not _UNWRITABLE.search(text)


def json_cell(value: object) -> str:
    """A JSON value in a cell. Text stands bare, unless it would be read back as something else."""
    if isinstance(value, str) and value and fits_a_cell(value) and fields.parse(value) is fields.ABSENT:
        return value
    readable = json.dumps(value, ensure_ascii=False)
    return readable if fits_a_cell(readable) else json.dumps(value)


def _cell(text: str, as_typed: bool) -> str:
    typed = text.replace("|", "\\|")
    if as_typed or escapes.cell(typed) == text:
        return typed
    return text.replace("\\", "\\\\").replace("|", "\\|")


def _is_read_as_typed(rows: Rows, line: str) -> bool:
    importlib.import_module("hubspec_steps")
    return has_own_escapes(StepText(line, table=rows))


def _table(rows: Rows, line: str) -> list[str]:
    if unfit := [text for row in rows for text in row if not fits_a_cell(text)]:
        raise BadInput(f'The text "{shorten(unfit[0], 60)}" cannot be written in a table\'s cell.')
    as_typed = any("\\" in text for row in rows for text in row) and _is_read_as_typed(rows, line)
    cells = [[_cell(text, as_typed) for text in row] for row in rows]
    widths = [min(max(map(len, column)), WIDTH) for column in zip(*cells, strict=True)]
    return ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]
