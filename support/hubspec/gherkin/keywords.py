"""Gherkin's keywords in one language, recognised in any case and with any kind of space."""

import re
from functools import cache
from typing import NamedTuple

from behave.i18n import languages

from hubspec.gherkin.syntax import SectionKind

LANGUAGES: dict[str, str] = {code.lower(): code for code in languages}
_STEP_TYPES = ("given", "when", "then", "and", "but")


class Heading(NamedTuple):
    kind: SectionKind
    keyword: str
    name: str

    def __str__(self) -> str:
        return f"{self.keyword}: {self.name}".rstrip()


class StepLine(NamedTuple):
    type: str
    """given, when or then; `and` for any keyword that carries on from the step before."""
    keyword: str
    text: str

    def __str__(self) -> str:
        return f"{self.keyword} {self.text}"


class Keywords:
    def __init__(self, language: str) -> None:
        table = languages[language]
        self.headings: dict[str, SectionKind] = {word: kind for kind in SectionKind for word in table[kind]}
        self.steps: dict[str, str] = {}
        for step_type in _STEP_TYPES:
            for word in table[step_type]:
                self.steps[word.strip()] = "and" if step_type == "but" else step_type
        # Longest first, so that "Etant donné que" is not read as "Etant donné".
        self._heading_words = sorted(self.headings, key=len, reverse=True)
        spelled = sorted({word for kind in _STEP_TYPES for word in table[kind]}, key=lambda w: (-len(w), w))
        self._step_words = [word.strip() for word in spelled]
        headings = _any_of(self._heading_words)
        self._heading = re.compile(rf"(?:{headings})\s*[:：]", re.IGNORECASE)
        self._bare_heading = re.compile(rf"(?:{headings})(?:\s*[-–—;.]\s*|\s+|$)", re.IGNORECASE)
        self._step = re.compile(_any_of(spelled), re.IGNORECASE)

    def heading(self, line: str, *, colon: bool = True) -> Heading | None:
        found = (self._heading if colon else self._bare_heading).match(line)
        if found is None or found.lastindex is None:
            return None
        keyword = self._heading_words[found.lastindex - 1]
        return Heading(self.headings[keyword], keyword, line[found.end() :].strip())

    def step(self, line: str) -> StepLine | None:
        found = self._step.match(line)
        if found is None or found.lastindex is None:
            return None
        keyword = self._step_words[found.lastindex - 1]
        return StepLine(self.steps[keyword], keyword, line[found.end() :].strip())

    def word_for(self, step_type: str) -> str:
        return min((word for word, its in self.steps.items() if its == step_type and word != "*"), key=len)


def _any_of(words: list[str]) -> str:
    """One group for each word, so that `lastindex` tells which one matched."""
    return "|".join("({})".format(r"\s+".join(map(re.escape, word.split(" ")))) for word in words)


@cache
def keywords_of(language: str) -> Keywords:
    return Keywords(language)


def language_of(line: str) -> str | None:
    """The language in which `line` is the heading of a feature."""
    word = line.partition(":")[0].strip().casefold()
    return next(
        (code for code, table in languages.items() if word in map(str.casefold, table["feature"])), None
    )
