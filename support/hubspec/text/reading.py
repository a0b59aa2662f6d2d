"""Text as a reader sees it. Every search goes through `readings`, and answers with a part of the raw text."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hubspec.text import markdown
from hubspec.text.folding import HYPHENS, Span, as_typed, fold_letters, span_before
from hubspec.text.words import is_edge, keep_signs_apart

_BULLET = re.compile(r"^[ \t]*(?:[-*+–][ \t]+|[•◦‣⁃▪■●○・·][^\S\n]*)\S", re.MULTILINE)
_CLOSING = "[\\s.!?。')\u2600-\u27bf\U0001f300-\U0001faff]"
_letters = lru_cache(maxsize=16)(fold_letters)


class Reading(NamedTuple):
    text: str
    pieces: Sequence[markdown.Piece]

    @classmethod
    def of(cls, pieces: Sequence[markdown.Piece], *left_out: str) -> "Reading":
        kept = [each for each in pieces if each.kind not in left_out]
        return cls("".join(each.text for each in kept).rstrip(), kept)

    def in_raw(self, span: Span) -> Span:
        """Where this span of its text comes from."""
        places, position = [], 0
        for text, start, end, _ in self.pieces:
            first, last = max(span[0] - position, 0), min(span[1] - position, len(text))
            if first < last:
                places += [start + first, start + last] if end - start == len(text) else [start, end]
            position += len(text)
        return (places[0], places[-1]) if places else (0, 0)


def readings(raw: str) -> Iterator[Reading]:
    """As it was written, and then as it is shown: without its lists' bullets and numbers, and with them."""
    yield Reading(raw, [markdown.Piece(raw, 0, len(raw))])
    yield from _rendered(raw)


@lru_cache(maxsize=32)
def _rendered(raw: str) -> tuple[Reading, ...]:
    if markdown.is_plain(raw):
        return ()
    bare, listed = Reading.of(markdown.pieces(raw), "list marker"), Reading.of(markdown.pieces(raw))
    return (bare,) if bare.text == listed.text else (bare, listed)


def shown(raw: str) -> str:
    return next((each.text for each in _rendered(raw)), raw)


def count_bullets(raw: str) -> int:
    prose = Reading.of(markdown.pieces(raw), "code block").text if _rendered(raw) else raw
    return len(_BULLET.findall(prose))


def find(needle: str, raw: str, *, whole_word: bool = False, at_start: bool = False) -> str | None:
    """The first part of `raw` that reads as `needle`, in its own spelling."""
    prepare = keep_signs_apart if whole_word else str
    wanted = _expression(prepare(needle))
    for reading in readings(raw):
        text = prepare(reading.text)
        letters = _letters(text)
        span = _first(wanted, letters, whole_word=whole_word)
        if span is None or (at_start and letters[: span[0]].strip()):
            continue
        if whole_word and reading.text is raw and _is_all_shown(wanted, letters, raw):
            continue
        return raw[slice(*reading.in_raw(span_before(fold_letters, text, span)))] or needle
    return None


def find_at_end(needle: str, raw: str) -> str | None:
    """Like `find`, where nothing but the signs that close a sentence, or emoji, may follow."""
    wanted = re.compile(rf"(?:{_expression(needle).pattern})(?={_CLOSING}*\Z)")
    for reading in readings(raw):
        if found := wanted.search(_letters(reading.text)):
            return (
                raw[slice(*reading.in_raw(span_before(fold_letters, reading.text, found.span())))] or needle
            )
    return None


def search(locate: Callable[[str], Span | None], raw: str) -> str | None:
    """The part of `raw` in which `locate` finds something. It is given each reading, also as typed."""
    for reading in readings(raw):
        span = locate(reading.text)
        if span is None and (typed := as_typed(reading.text)) != reading.text and (span := locate(typed)):
            span = span_before(as_typed, reading.text, span)
        if span is not None:
            return raw[slice(*reading.in_raw(span))]
    return None


@lru_cache(maxsize=512)
def _expression(needle: str) -> re.Pattern[str]:
    """A hyphen finds any dash. A long dash finds only itself, so that a check can forbid it."""
    words = re.sub(f"[{HYPHENS}]", "-", fold_letters(needle)).split()
    return re.compile(r"\s+".join(map(re.escape, words)).replace(r"\-", f"[-{HYPHENS}—]"))


def _first(wanted: re.Pattern[str], letters: str, *, whole_word: bool) -> Span | None:
    place = 0
    while place <= len(letters) and (found := wanted.search(letters, place)):
        if not whole_word or all(is_edge(letters, end) for end in found.span()):
            return found.span()
        place = found.start() + 1
    return None


def _is_all_shown(wanted: re.Pattern[str], letters: str, raw: str) -> bool:
    """If so, only what is shown tells whether it is a word: it is none in `non-**refundable**`."""
    times = [len(wanted.findall(_letters(keep_signs_apart(each.text)))) for each in _rendered(raw)]
    return bool(times) and max(times) >= len(wanted.findall(letters))
