"""Phrases as text to type. Each example in the phrase book becomes a snippet whose values are blanks."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hubspec.authoring.phrase_book import Entry
from hubspec.vocabulary.wordings import of_own_step

_PIECE = re.compile(r"(\{\w+\}|\([^()]*\)|\w+(?:/\w+)+)")
_SAMPLES = {"{quote}": '"text"', "{number}": "1", "{any}": "something"}
_AROUND = {"subject": r"({})(?= )", "check": r".*? ({})$"}
_WHOLE_STEP = r"({})$"


@dataclass(frozen=True)
class Completion:
    label: str
    snippet: str
    """In CodeMirror's syntax: `I say "${1:hello}"`."""


def completions(entry: Entry) -> list[Completion]:
    if entry.keyword not in _AROUND and entry.expression == "{subject} {check}":
        return []  # offered in its two halves
    found = list(_from_examples(entry)) or [_from_expression(entry.expression)]
    return list({re.sub(r'"[^"]*"|\d+', "", each.label): each for each in reversed(found)}.values())[::-1]


def pattern(expression: str) -> str:
    """A regular expression, for Python and JavaScript alike, with a group for each parameter."""

    def translate(piece: str) -> str:
        if piece.startswith("{"):
            return '("[^"]*"|.*?)'
        if piece.startswith("("):
            return f"(?:{re.escape(piece[1:-1])})?"
        return f"(?:{piece.replace('/', '|')})"

    pieces = _PIECE.split(expression)
    return "".join(translate(piece) if index % 2 else re.escape(piece) for index, piece in enumerate(pieces))


def _from_examples(entry: Entry) -> Iterator[Completion]:
    shape = re.compile(r"\w+ " + _AROUND.get(entry.keyword, _WHOLE_STEP).format(pattern(entry.expression)))
    for example in entry.examples:
        step, _, below = example.partition("\n")
        if found := shape.match(step):
            edges = [edge for group in range(2, shape.groups + 1) for edge in found.span(group)]
            pieces = [
                step[start:end] for start, end in itertools.pairwise([found.start(1), *edges, found.end(1)])
            ]
            yield _completion(pieces, "" if entry.keyword == "subject" else below)


def _from_expression(expression: str) -> Completion:
    pieces = re.split(r"(\{\w+\})", of_own_step(expression))
    return _completion([_SAMPLES.get(piece, piece) for piece in pieces], "")


def _completion(pieces: Sequence[str], below: str) -> Completion:
    """`pieces` are fixed words and values in turn; `below` is a table or a doc string."""
    numbers = itertools.count(1)

    def blank(value: str) -> str:
        if not value or set(value) & set("{}"):
            return _escape(value)
        return f"${{{next(numbers)}:{value}}}"

    def blanks(value: str) -> str:
        if '"' not in value:
            return blank(value)
        return '"'.join(blank(part) if n % 2 else _escape(part) for n, part in enumerate(value.split('"')))

    snippet = "".join(blanks(piece) if index % 2 else _escape(piece) for index, piece in enumerate(pieces))
    if below:
        snippet += "\n" + textwrap.indent(_escape(textwrap.dedent(below)), "  ")
    return Completion("".join(pieces), snippet)


def _escape(text: str) -> str:
    return re.sub(r"[{}]", r"\\\g<0>", text)
