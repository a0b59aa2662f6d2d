"""Mend slips of the fingers. There is no dictionary, so only slips that seldom make another word count."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product

_WORD = re.compile(r"(<[^<>]*>|[@\w]+(?:'(?!s\b)\w+)?)")
_MOST_SPELLINGS = 16
_LONG = 6


def respellings(skeleton: str, known: frozenset[str]) -> Iterator[str]:
    """`skeleton` with known words in place of unknown ones. An unknown word may also be a name, and stay."""
    pieces = _WORD.split(skeleton)
    choices = [
        (*_meant(piece, known), piece) if at % 2 and piece.islower() else (piece,)
        for at, piece in enumerate(pieces)
    ]
    return map("".join, islice(product(*choices), _MOST_SPELLINGS))


@lru_cache(maxsize=1024)
def _meant(word: str, known: frozenset[str]) -> list[str]:
    return [] if word in known else sorted(each for each in known if _is_slip(word, each))


def _is_slip(typed: str, meant: str) -> bool:
    """`sya` is a slip for `say`, but `pay` and `stay` are not."""
    if len(meant) < 3 or abs(len(typed) - len(meant)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), None)
    at = min(len(typed), len(meant)) if at is None else at
    ours, theirs, is_long = typed[at:], meant[at:], len(meant) >= _LONG
    swapped = len(ours) > 1 and ours[1] + ours[0] + ours[2:] == theirs
    dropped = len(meant) > 3 and ours == theirs[1:]
    added = ours[1:] == theirs and (is_long or ours[0] == typed[at - 1])
    changed = is_long and ours[1:] == theirs[1:]
    return swapped or (at > 0 and (dropped or added or changed))
