"""Compare text as a reader would: ignoring case, Unicode form, kind of quote and runs of white space."""

import re
import unicodedata
from collections.abc import Iterator

_QUOTES = '"‘’‚‛“”„‟«»‹›`′ʼ'
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_PLAIN = str.maketrans(_QUOTES, "'" * len(_QUOTES), _INVISIBLE)


def fold(text: str) -> str:
    """The form in which two texts that read the same are equal."""
    return " ".join(_fold_letters(text).split())


def find(needle: str, text: str, *, whole_word: bool = False) -> str | None:
    """The first part of `text` that reads as `needle`, in its own spelling."""
    pattern = re.escape(fold(needle))
    if whole_word:
        # A number goes on past its separators: 30 is not a word of 30.5 or of 1,30.
        pattern = rf"(?<!\w)(?!(?<=\d[.,])\d){pattern}(?!\w)(?!(?<=\d)[.,]\d)"
    found = re.search(pattern, fold(text))
    return None if found is None else _original(text, *found.span()) or needle


def _fold_letters(text: str) -> str:
    if text.isascii():
        return text.translate(_PLAIN).lower()
    decomposed = unicodedata.normalize("NFKD", text.translate(_PLAIN))
    return unicodedata.normalize("NFKC", decomposed.casefold()).translate(_PLAIN)


def _original(text: str, start: int, end: int) -> str:
    """The part of `text` that folds to `fold(text)[start:end]`."""
    position, first, after_space = 0, None, True
    for offset, cluster in _clusters(text):
        for character in _fold_letters(cluster):
            if character.isspace() and after_space:
                continue
            after_space = character.isspace()
            if position == start:
                first = offset
            position += 1
        if position >= end:
            return text[first : offset + len(cluster)]
    return ""


def _clusters(text: str) -> Iterator[tuple[int, str]]:
    """Each letter together with its accents, and where it starts."""
    start = 0
    for index in range(1, len(text) + 1):
        if index == len(text) or not unicodedata.combining(text[index]):
            yield start, text[start:index]
            start = index
