"""Compare text as a reader would: ignoring case, Unicode form, kind of quote and runs of white space."""

import re
import unicodedata
from bisect import bisect_left, bisect_right

_QUOTES = '"‘’‚‛“”„‟«»‹›`′ʼ'
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_PLAIN = str.maketrans(_QUOTES, "'" * len(_QUOTES), _INVISIBLE)
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words, so their letters join nothing.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"


def fold(text: str) -> str:
    """The form in which two texts that read the same are equal."""
    return " ".join(_fold_letters(text).split())


def find(needle: str, text: str, *, whole_word: bool = False) -> str | None:
    """The first part of `text` that reads as `needle`, in its own spelling."""
    folded = fold(text)
    if (span := _span(fold(needle), folded, whole_word=whole_word)) is None:
        return None
    nothing_moved = text.isascii() and len(folded) == len(text)
    return (text[slice(*span)] if nothing_moved else _original(text, *span)) or needle


def _fold_letters(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.translate(_PLAIN))
    return unicodedata.normalize("NFKC", decomposed.casefold()).translate(_PLAIN)


def _span(needle: str, text: str, *, whole_word: bool) -> tuple[int, int] | None:
    if (start := text.find(needle)) < 0:
        return None
    if not whole_word:
        return start, start + len(needle)
    letter, unspaced = rf"[^\W{_UNSPACED}]", f"[{_UNSPACED}]"
    word = f"(?:(?<!{letter})|(?={unspaced})){re.escape(needle)}(?:(?!{letter})|(?<={unspaced}))"
    # A number goes on past its separators: 30 is not a word of 30.5 or of 1,30.
    found = re.search(rf"(?!(?<=\d[.,])\d){word}(?!(?<=\d)[.,]\d)", text)
    return found.span() if found else None


def _original(text: str, start: int, end: int) -> str:
    """The part of `text` that folds to `fold(text)[start:end]`, with the accents of its last letter."""

    def folded_length(place: int) -> int:
        return len(fold(text[:place]))

    places = range(len(text) + 1)
    first = bisect_right(places, start, key=folded_length) - 1
    last = bisect_left(places, end, first, key=folded_length)
    while last < len(text) and unicodedata.combining(text[last]):
        last += 1
    return text[first:last]
