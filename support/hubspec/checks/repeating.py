"""Whether a text repeats another one: word for word, or with nothing of its own."""

import re
from collections.abc import Callable, Iterable, Iterator

from hubspec.checks.worded_matcher import Worded
from hubspec.text.folding import Span, fold
from hubspec.text.reading import readings, search
from hubspec.text.words import WORD_WITHOUT_SIGNS

RUN = 8
"""Fewer words in a row are often shared by chance."""

OWN_WORDS = 3
_FRAME = re.compile(
    r"an?|the|and|or|to|of|about|that|this|it|is|are|was|so|i|me|my|you|your|ok|okay|sure|well|what"
    r"|said|says?|ask(s|ed|ing)?|wrote|told|question|message|want(ed)?|know|hear|understand|echo"
)
"""Words in which an echo comes wrapped, as in "So you are asking about ..."."""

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


def only_repeats(what: str, sources: Callable[[str], Iterable[str]]) -> Worded:
    """`sources` gives what a text may be an echo of."""

    def is_echo(text: str) -> bool:
        own = _words(text).difference(*map(_words, sources(text)))
        return sum(not _FRAME.fullmatch(word) for word in own) < OWN_WORDS

    return Worded(is_echo, f"adds fewer than {OWN_WORDS} words to {what}", f"does more than repeat {what}")


def _words(text: str) -> set[str]:
    return {fold(word[0]) for word in re.finditer(WORD_WITHOUT_SIGNS, text)}


def _runs(text: str) -> Iterator[tuple[Run, Span]]:
    places = list(re.finditer(WORD_WITHOUT_SIGNS, text))
    words = [fold(each[0]) for each in places]
    for first in range(len(words) - RUN + 1):
        yield tuple(words[first : first + RUN]), (places[first].start(), places[first + RUN - 1].end())
