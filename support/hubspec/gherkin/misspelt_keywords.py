"""Lines that were meant as a step or a heading, but that Gherkin would take for description and never run."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from hubspec.gherkin.keywords import Heading, Keywords, StepLine
from hubspec.text.typos import typo_of

_ORDINARY_WORDS = re.compile(
    "the|they|them|than|thin|ten|hen|teen|ben|wen|chen|wren|whew|whet|give|gives|giver|liven|riven|even|"
    "an|ad|add|aid|any|ana|ann|ant|end|band|hand|land|sand|andy|bat|bet|bit|bot|bud|bug|bun|bus|buy|cut|gut|"
    "hut|nut|out|put|rut",
    re.IGNORECASE,
)
"""Each is one typo away from an English step keyword, and may well begin a sentence."""

_FIRST_WORD = re.compile(r"([^\s:,;.]+)[\s:,;.]+(.+)")
LIST_ITEM = re.compile(
    r"""(?: [•·‣⁃◦▪▫■□●○►▶➢➤→✓✔☐☑①-⑳\uf0a7\uf0b7] | (?:[-–—+]|[-=]>|\[[ x]?\])(?=\s)
          | [-–—](?=[^\W\d]) | \*(?=\w[^*]*$)
          | (?:step\s*)?\d{1,3}(?:\.\d+)*(?:[.):、．）]|\s[-–—])(?!\d) | step\s*\d+(?=\s)
          | \((?:\d+|[a-z]|[ivx]+)\) | (?:[a-z]|[ivx]+)[.)](?=\s)
        )\s*""",
    re.VERBOSE | re.IGNORECASE,
)
"""The bullet or number that begins an item of a list."""
_SHORT_ACTION = re.compile(r'I \w+ ["“][^"“”]*["”]')

StepTypeOf = Callable[[str], str | None]
"""For the words of a known step, its usual type: given, when or then."""


class Misspelling(NamedTuple):
    meant: StepLine | Heading
    message: str
    certain: bool


@dataclass(frozen=True)
class MisspellingFinder:
    keywords: Keywords
    type_of: StepTypeOf

    def step(self, line: str) -> Misspelling | None:
        if mark := LIST_ITEM.match(line):
            listed = self.keywords.step(line[mark.end() :])
            if listed and self.type_of(listed.text):
                return Misspelling(
                    listed, f'A step begins with its keyword, not with "{mark[0].strip()}".', True
                )
            return None
        return self._missing_space(line) or self._misspelt_keyword(line) or self._missing_keyword(line)

    def _misspelt_keyword(self, line: str) -> Misspelling | None:
        found = _FIRST_WORD.fullmatch(line)
        keyword = found and typo_of(found[1], self.keywords.steps)
        if not found or not keyword:
            return None
        word, text = found.groups()
        meant = StepLine(self.keywords.steps[keyword], keyword, text)
        known = self.type_of(text) is not None
        if word.casefold() == keyword.casefold():
            # "But, as it turns out, ..." is a sentence; "Given: ..." is not.
            if not known and not line[len(word) :].startswith(":"):
                return None
            return Misspelling(meant, f'Only a space may follow "{keyword}".', known)
        is_ordinary = _ORDINARY_WORDS.fullmatch(word) is not None
        is_sentence = line.endswith(".") and '"' not in line
        if is_ordinary and (is_sentence or not known or self.type_of(line)):
            return None
        return Misspelling(
            meant, f'"{word}" is not a keyword, so this step would never run.', known and not is_ordinary
        )

    def _missing_space(self, line: str) -> Misspelling | None:
        for keyword, step_type in self.keywords.steps.items():
            text = line[len(keyword) :]
            if line.startswith(keyword) and not text[:1].islower() and self.type_of(text):
                return Misspelling(
                    StepLine(step_type, keyword, text), f'A space must follow "{keyword}".', True
                )
        return None

    def _missing_keyword(self, line: str) -> Misspelling | None:
        # After some other first word only an action counts: "Sometimes Assistant replies" is a remark.
        rest = line.partition(" ")[2]
        for text in (line, rest):
            usual = self.type_of(text) if text else None
            usual = usual or ("when" if text is line and _SHORT_ACTION.fullmatch(line) else None)
            if usual and (text is line or usual != "then" or '"' in text):
                meant = StepLine(usual, self.keywords.word_for(usual), text)
                return Misspelling(
                    meant, "This step does not begin with a keyword, so it would never run.", False
                )
        return None

    def heading(self, line: str) -> Misspelling | None:
        word, colon, name = line.partition(":")
        if colon and (keyword := typo_of(word.strip(), self.keywords.headings)):
            meant = Heading(self.keywords.headings[keyword], keyword, name.strip())
            return Misspelling(meant, f'"{word.strip()}" is not a keyword, so this is not a heading.', True)
        if bare := self.keywords.heading(line, colon=False):
            return Misspelling(bare, f'A colon must follow "{bare.keyword}".', True)
        return None
