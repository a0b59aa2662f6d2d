"""Compare letters as a reader would: ignoring case, Unicode form, kind of quote and runs of white space."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable

Span = tuple[int, int]

# Soft hyphens, joiners, direction marks, variation selectors and fillers.
_INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e"
    "\u2060-\u2069\u3164\ufe00-\ufe0f\ufeff\uffa0"
)
_UNSEEN = re.compile(f"[{_INVISIBLE}]+")
_SEEN = re.compile(rf"[^\s\x00-\x1f\x7f\u2800{_INVISIBLE}]")
_QUOTE = re.compile('["‘’‚‛“”„‟«»‹›`′ʼ]')
HYPHENS = "‐‑‒–−"
_KEYS = {"'": "‘’‚‛′ʼ", '"': "“”„‟«»", "-": f"{HYPHENS}—", " ": "\u00a0\u2002-\u200a\u202f\u3000", "...": "…"}
_STRETCH = 1024


def is_blank(text: str) -> bool:
    """Whether there is nothing in it to see."""
    return not _SEEN.search(text)


def fold(text: str) -> str:
    """The form in which two texts that read the same are equal."""
    return " ".join(fold_letters(text).split())


def fold_letters(text: str) -> str:
    if text.isascii():
        return text.lower().replace('"', "'").replace("`", "'")
    decomposed = unicodedata.normalize("NFKD", _QUOTE.sub("'", _UNSEEN.sub("", text)))
    # The dot of a Turkish İ would stay behind as an accent.
    return _QUOTE.sub("'", unicodedata.normalize("NFKC", decomposed.casefold().replace("i\u0307", "i")))


def as_typed(text: str) -> str:
    """With the quotes, dashes and spaces that a keyboard has, and nothing invisible."""
    if text.isascii():
        return text
    for key, signs in _KEYS.items():
        text = re.sub(f"[{signs}]", key, text)
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def span_before(change: Callable[[str], str], text: str, span: Span) -> Span:
    """The part of `text` that became this span of `change(text)`, with the accents of its last letter."""
    if text.isascii():
        return span
    start = _place_before(change, text, span[0] + 1) - 1
    end = _after_accents(text, _place_before(change, text, span[1]))
    return min(start, end), end


def _place_before(change: Callable[[str], str], text: str, length: int) -> int:
    """How much of `text` it takes to get that length. It goes by stretches, so a long text is read once."""
    start = 0
    while True:
        stretch = text[start : _after_accents(text, start + _STRETCH)]
        if (changed := len(change(stretch))) >= length or not stretch:
            break
        start, length = start + len(stretch), length - changed
    return start + bisect_left(range(len(stretch) + 1), length, key=lambda end: len(change(stretch[:end])))


def _after_accents(text: str, place: int) -> int:
    # The vowel and last consonant of a Korean syllable can be written apart, as accents are.
    while place < len(text) and (is_accent(text[place]) or "\u1161" <= text[place] <= "\u11ff"):
        place += 1
    return place


def is_accent(character: str) -> bool:
    """Also a vowel sign, as in Hindi."""
    return unicodedata.category(character) in ("Mn", "Mc")
