"""Whether a text repeats another one, word for word."""

import re
from collections.abc import Callable, Iterable, Iterator

from hubspec.checks.worded import Worded
from hubspec.text.folding import Span, fold
from hubspec.text.reading import readings, search
from hubspec.text.words import WORD_WITHOUT_SIGNS

RUN = 8
"""Fewer words in a row are often shared by chance."""

Run = tuple[str, ...]


def runs_in(texts: Iterable[str]) -> set[Run]:
    """Without regard to capitals, punctuation and Markdown."""
    return {run for text in set(texts) for reading in readings(text) for run, _ in _runs(reading.text)}


def repeats(what: str, runs: Callable[[str], set[Run]]) -> Worded:
    """`runs` gives those that a text must not have."""

    def quote(text: str) -> str | None:
        wanted = runs(text)
        return search(lambda read: next((span for run, span in _runs(read) if run in wanted), None), text)

    yes, no = f"repeats {RUN} words in a row of {what}", f"repeats nothing of {what}"
    return Worded(quote, yes, no, lasting=True, quote=quote)


def _runs(text: str) -> Iterator[tuple[Run, Span]]:
    places = list(re.finditer(WORD_WITHOUT_SIGNS, text))
    words = [fold(each[0]) for each in places]
    for first in range(len(words) - RUN + 1):
        yield tuple(words[first : first + RUN]), (places[first].start(), places[first + RUN - 1].end())
