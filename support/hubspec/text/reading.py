"""Text as a reader sees it. Every search goes through `readings`, and answers with a part of the raw text."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hubspec.text import markdown
from hubspec.text.folding import HYPHENS, Span, as_typed, fold_letters, is_blank, span_before
from hubspec.text.words import WithValue, has_long_number, is_edge, keep_numbers_apart, keep_signs_apart

_BULLET = re.compile(r"^[ \t]*(?:[-*+–][ \t]+|[•◦‣⁃▪■●○・·][^\S\n]*)\S", re.MULTILINE)
_CLOSING = (
    r"(?:[:;]-?[()dp](?!\w)|:[a-z][\w+-]*:"  # :) and :smile:
    r"|\[\^?\d[\d, -]*\]|【[^【】]*】"  # citations
    r"|[\s.!?。')\u2600-\u27bf\U0001f300-\U0001faff])"
)
_ESCAPE = re.compile(r'((?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+)')
_COMMENT = re.compile(r"(?s:```.*?```)|(?P<comment>^ {0,3}<!--(?s:.*?)(?:-->|\Z))", re.MULTILINE)
_MARKUP_OR_ADDRESS = re.compile(r"[*_`~<>\[\]\\|#&/@]|\w\.[a-z]")
_LEAD = re.compile(rf"(?:<[^<>]*>|{markdown.TERMINAL_CODE}|\d+[.)]\s|[\W_])*+(?=.)|\s*")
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
    """As it was written, and then as it is shown: without its lists' bullets and numbers, and with them.

    JSON is also read without its escapes.
    """
    yield Reading(raw, [markdown.Piece(raw, 0, len(raw))])
    yield from _unescaped(raw)
    yield from _rendered(raw)


@lru_cache(maxsize=32)
def _unescaped(raw: str) -> tuple[Reading, ...]:
    if "\\" not in raw or not _is_json(raw.strip().strip("`").removeprefix("json")):
        return ()
    pieces, place = [], 0
    for number, part in enumerate(_ESCAPE.split(raw)):
        pieces.append(
            markdown.Piece(json.loads(f'"{part}"') if number % 2 else part, place, place + len(part))
        )
        place += len(part)
    plain = Reading.of(pieces)
    return plain, *(Reading.of([markdown.Piece(each.text, 0, len(raw))]) for each in _rendered(plain.text))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


@lru_cache(maxsize=32)
def _rendered(raw: str) -> tuple[Reading, ...]:
    if markdown.is_plain(raw):
        return ()
    bare, listed = Reading.of(markdown.pieces(raw), "list marker"), Reading.of(markdown.pieces(raw))
    return (bare,) if bare.text == listed.text else (bare, listed)


def shown(raw: str) -> str:
    return next((each.text for each in _rendered(raw)), raw)


def without_struck_out(raw: str) -> str:
    """As it is shown, with its lists' markers, and with a gap for whatever is struck out."""
    text = next((each.text for each in _unescaped(raw)), raw)
    if markdown.is_plain(text):
        return text
    return "".join("\t" if each.kind == "struck out" else each.text for each in _uncommented(text))


def shows_nothing(raw: str) -> bool:
    """Whether it is blank, or only markup such as `<br>`. A lone sign such as `>` may be an answer."""
    is_markup = re.match(r"\W*?[<&`~\[]", raw) and "![" not in raw
    return is_blank(raw) or bool(is_markup and is_blank(_in_view(raw)[-1]))


def first_word(raw: str) -> int:
    """Where it begins: after any markup. In a text without words, the first sign stands for it."""
    lead = _LEAD.match(raw)
    return lead.end() if lead else 0


def shows_word(word: str, raw: str, *, at_start: bool = False) -> bool:
    """Like `find`, but not in a comment, a link's address or struck-out text, unless it asks for such."""
    if _MARKUP_OR_ADDRESS.search(word):
        return find(word, raw, whole_word=True, at_start=at_start) is not None
    plain = [each.text for each in _unescaped(raw)] or _in_view(raw, "struck out")
    return any(_locate(word, text, whole_word=True, at_start=at_start, decorated=True) for text in plain)


def _in_view(raw: str, *left_out: str) -> list[str]:
    if markdown.is_plain(raw):
        return [raw]
    pieces = _uncommented(raw)
    return [Reading.of(pieces, "list marker", *left_out).text, Reading.of(pieces, *left_out).text]


def _uncommented(raw: str) -> list[markdown.Piece]:
    """The parser knows only a comment that stays within one paragraph."""
    return markdown.pieces(_COMMENT.sub(lambda found: "" if found["comment"] else found[0], raw))


def count_bullets(raw: str) -> int:
    prose = Reading.of(markdown.pieces(raw), "code block").text if _rendered(raw) else raw
    return len(_BULLET.findall(prose))


def find(needle: str, raw: str, *, whole_word: bool = False, at_start: bool = False) -> str | None:
    """The first part of `raw` that reads as `needle`, in its own spelling."""
    for number, reading in enumerate(readings(raw)):
        has_markup = at_start and number == 0 and bool(_rendered(raw))
        span = _locate(
            needle, reading.text, whole_word=whole_word, at_start=at_start, decorated=not has_markup
        )
        has_edges = whole_word or isinstance(needle, WithValue)
        if span and not (has_edges and number == 0 and _is_all_shown(needle, raw)):
            return raw[slice(*reading.in_raw(span))] or needle
    return None


def _locate(needle: str, text: str, *, whole_word: bool, at_start: bool, decorated: bool) -> Span | None:
    """If `decorated`, the start of the text is after any decoration."""
    prepare = keep_signs_apart if whole_word else keep_numbers_apart if has_long_number(needle) else str
    letters = _letters(prepared := prepare(text))
    wanted = with_edges(needle, _expression(prepare(needle)))
    if (found := _first(wanted, letters, whole_word=whole_word)) is None:
        return None
    span = span_before(fold_letters, prepared, found)
    if not at_start or not letters[: found[0]].strip():
        return span
    return span if decorated and _is_decoration(text[: span[0]], needle) else None


def _is_decoration(lead: str, needle: str) -> bool:
    """Before a word, any sign is. Before a number or a sign, one such as - or [ changes the meaning."""
    signs = [each for each in re.sub(r".\ufe0f", "", lead) if not is_blank(each)]  # some emoji are letters
    if needle.lstrip()[:1].isalpha():
        return not any(each.isalnum() for each in signs)
    return all(unicodedata.category(each) in ("So", "Sk", "Pi") or each in "\"'•¡¿" for each in signs)


def find_at_end(needle: str, raw: str) -> str | None:
    """Like `find` for whole words, where only the signs that close a sentence, or emoji, may follow."""
    wanted = re.compile(rf"(?:{_expression(needle).pattern})(?={_CLOSING}*\Z)")
    for number, reading in enumerate(readings(raw)):
        found = _first(wanted, _letters(reading.text), whole_word=True)
        if found and not (number == 0 and _is_all_shown(needle, raw)):
            return raw[slice(*reading.in_raw(span_before(fold_letters, reading.text, found)))] or needle
    return None


def with_edges(needle: str, wanted: re.Pattern[str]) -> re.Pattern[str]:
    """The expression for a needle, kept from finding a value of the needle's inside a longer one."""
    if not isinstance(needle, WithValue):
        return wanted
    return re.compile(f"{needle.before}{wanted.pattern}{needle.after}")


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
    words = _one_hyphen(fold_letters(needle)).split()
    return re.compile(r"\s+".join(map(re.escape, words)).replace(r"\-", "[-—]"))


def _one_hyphen(text: str) -> str:
    """For a needle and for what it is looked for in. An expression that lists them all is slow to compile."""
    return text if text.isascii() else re.sub(f"[{HYPHENS}]", "-", text)


def _first(wanted: re.Pattern[str], letters: str, *, whole_word: bool) -> Span | None:
    place, searched = 0, _one_hyphen(letters)
    while place <= len(letters) and (found := wanted.search(searched, place)):
        if not whole_word or all(is_edge(letters, end) for end in found.span()):
            return found.span()
        place = found.start() + 1
    return None


def _is_all_shown(needle: str, raw: str) -> bool:
    """If so, only what is shown tells whether it is a word: it is none in `non-**refundable**`."""
    wanted, texts = _expression(keep_signs_apart(needle)), [raw, *(each.text for each in _rendered(raw))]
    written, *times = (len(wanted.findall(_one_hyphen(_letters(keep_signs_apart(each))))) for each in texts)
    return bool(times) and max(times) >= written
