"""Small pieces of English for messages."""

import difflib
from collections.abc import Iterable

from hubspec.secrets import mask


def nearest(name: str, known: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    """The known name that `name` is most likely a misspelling of."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[close[0]] if close else None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest name, or else all of them."""
    names = sorted(known)
    if close := nearest(name, names):
        return f'Did you mean "{close}"?'
    return f"Choose from: {', '.join(names)}." if names else ""


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def join(items: Iterable[str], word: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {word} {last}" if most else last


def quoted(items: Iterable[str], word: str = "and") -> str:
    return join((f'"{item}"' for item in items), word)


def shorten(text: str, width: int = 160) -> str:
    """`text` on one line of at most `width` characters."""
    line = " ".join(mask(text)[: width * 8].split())  # masked first: half a secret would slip through
    return line if len(line) <= width else line[: width - 3] + "..."


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds < 1000 else f"{seconds:.0f} s"


def elapsed(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 1 else duration(seconds)
