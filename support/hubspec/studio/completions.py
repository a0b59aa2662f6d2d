"""Phrases as text to type. Each example in the phrase book becomes a snippet whose values are blanks."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from hubspec.authoring.phrase_book import BookEntry
from hubspec.vocabulary.suggest.wordings import of_own_step

_PIECE = re.compile(r"(\{\w+\}|\([^()]*\)|\w+(?:/\w+)+)")
_SAMPLES = {"{quote}": '"text"', "{number}": "1", "{any}": "something"}
_compiled = cache(re.compile)  # the book has more patterns than `re` keeps


@dataclass(frozen=True)
class Completion:
    label: str
    snippet: str
    """In CodeMirror's syntax: `I say "${1:hello}"`."""


def completions(entry: BookEntry, book: Sequence[BookEntry]) -> list[Completion]:
    if entry.expression == "{subject} {check}":
        return []  # offered in its two halves
    found = [
        completion
        for side in entry.sides
        for completion in list(_from_examples(side, book)) or [_without_fitting_example(side)]
    ]
    unlike: dict[str, Completion] = {}
    for each in found:  # of examples that differ only in their values, the first is enough
        unlike.setdefault(re.sub(r'"[^"]*"|\d+', "", each.label), each)
    return list(unlike.values())


def samples(entry: BookEntry, book: Sequence[BookEntry]) -> list[str]:
    """A whole step for the phrase, and one for its opposite. A check is shown on the reply."""
    steps = []
    for side in entry.sides:
        for found, below in itertools.islice(_fitting(side, book), 1):
            step = f"Then the reply {found[1]}" if entry.keyword == "check" else found.string
            steps.append(f"{step}\n{below}".rstrip())
    keyword = {"*": "When", "subject": "Then", "check": "Then the reply"}.get(entry.keyword, entry.keyword)
    return (
        list(dict.fromkeys(steps)) or entry.examples[:1] or [f"{keyword} {completions(entry, book)[0].label}"]
    )


def _pattern(expression: str) -> str:
    """A regular expression with a group for each parameter."""

    def translate(piece: str) -> str:
        if piece.startswith("{"):
            return '("[^"]*"|.*?)'
        if piece.startswith("("):
            return f"(?:{re.escape(piece[1:-1])})?"
        return f"(?:{piece.replace('/', '|')})"

    pieces = _PIECE.split(expression)
    return "".join(translate(piece) if index % 2 else re.escape(piece) for index, piece in enumerate(pieces))


def _fitting(entry: BookEntry, book: Sequence[BookEntry]) -> Iterator[tuple[re.Match[str], str]]:
    """Each example in this wording, and what stands below it. The wording is group 1, and its values follow.

    An example is a whole step: a subject stands before some check, and a check after some subject.
    """
    before, after = ".*? " * (entry.keyword == "check"), ""
    if entry.keyword == "subject":
        checks = "|".join(
            _pattern(side.expression) for each in book if each.keyword == "check" for side in each.sides
        )
        after = f" (?:{checks})"
    whole = _compiled(rf"\w+ {before}({_pattern(entry.expression)}){after}")
    for example in entry.examples:
        step, _, below = example.partition("\n")
        if found := whole.fullmatch(step):
            yield found, below


def _from_examples(entry: BookEntry, book: Sequence[BookEntry]) -> Iterator[Completion]:
    for found, below in _fitting(entry, book):
        values = (found.span(group + 2) for group in range(_compiled(_pattern(entry.expression)).groups))
        edges = [found.start(1), *itertools.chain(*values), found.end(1)]
        pieces = [found.string[start:end] for start, end in itertools.pairwise(edges)]
        yield _completion(pieces, "" if entry.keyword == "subject" else below)


def _without_fitting_example(entry: BookEntry) -> Completion:
    """For a project's own step, a second wording of a phrase, or one whose example has a doc string."""
    step, _, below = next(iter(entry.examples), "").partition("\n")
    if below and "{" in entry.expression and entry.keyword not in ("subject", "check"):
        return _completion([step.partition(" ")[2]], below)
    pieces = re.split(r"(\{\w+\})", of_own_step(entry.expression))
    return _completion([_SAMPLES.get(piece, piece) for piece in pieces], below)


def _completion(pieces: Sequence[str], below: str) -> Completion:
    """`pieces` are fixed words and values in turn; `below` is a table or a doc string."""
    numbers = itertools.count(1)

    def blank(value: str) -> str:
        if not value or set(value) & set("{}"):
            return _escape(value)
        return f"${{{next(numbers)}:{value}}}"

    def blanks(value: str) -> str:
        if value.startswith(" "):  # an optional part, such as " for Backend"
            return " " + blanks(value[1:])
        if '"' not in value:
            return blank(value)
        return '"'.join(blank(part) if n % 2 else _escape(part) for n, part in enumerate(value.split('"')))

    snippet = "".join(blanks(piece) if index % 2 else _escape(piece) for index, piece in enumerate(pieces))
    if below:
        snippet += "\n" + textwrap.indent(_escape(textwrap.dedent(below)), "  ")
    return Completion("".join(pieces), snippet)


def _escape(text: str) -> str:
    return re.sub(r"[{}]", r"\\\g<0>", text)
