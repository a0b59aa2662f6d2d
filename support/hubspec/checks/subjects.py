"""Something that has text, and the one procedure that holds it against a check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from hamcrest.core.matcher import Matcher

from hubspec.checks import fields
from hubspec.checks.matchers import Finding, TextCheck, as_text_check
from hubspec.errors import Failed
from hubspec.text.secrets import mask
from hubspec.text.wording import shorten

CONTEXT = 40
"""Characters shown on each side of the offending text."""

SHOWN = 8
"""Passages listed when none of them fits."""


class Quantifier(Enum):
    EVERY = auto()
    NO = auto()
    SOME = auto()


@dataclass(frozen=True)
class Passage:
    name: str
    """For the start of a sentence: "Assistant's reply"."""
    text: str


Enough = Callable[[], bool]


def _already_final(enough: Enough) -> None:
    """Most subjects cannot change once they have been read."""


@dataclass(frozen=True)
class Subject:
    read: Callable[[], Sequence[Passage]]
    """Waits until there is something to read, and raises Failed if there never is."""
    settle: Callable[[Enough], None] = _already_final
    """Waits until the text can change no more, or until what there is proves enough."""
    quantifier: Quantifier | None = None
    """For a subject of several passages, each tested on its own."""
    may_be_empty: bool = False
    """Whether empty text is evidence, as it is for a file that exists, and is not for a reply."""
    may_be_none: bool = False
    """Whether having no passages is evidence for `no`, as it is for a list that was read and is empty."""

    def final(self) -> Sequence[Passage]:
        """The passages, once the target has settled. There is at least one."""
        self.read()
        self.settle(lambda: False)
        return self._passages()

    def verify(self, matcher: Matcher[str]) -> None:
        check = as_text_check(matcher)

        def enough() -> bool:
            holding = (each.text.strip() and check.matches(each.text) for each in self._passages())
            if self.quantifier is Quantifier.SOME:
                return check.lasting and any(holding)
            return check.lasting and self.quantifier is None and all(holding)

        self.read()
        self.settle(enough)
        if self.quantifier is Quantifier.SOME:
            self._verify_some(check)
            return
        for passage in self._passages():
            if not (passage.text.strip() or self.may_be_empty or check.suits_empty):
                raise Failed(f"{passage.name} is empty, so there is nothing to check.")
            finding = check.examine(passage.text)
            if finding.holds == (self.quantifier is Quantifier.NO):
                raise _failure(passage, finding)

    def field(self, path: str) -> "Subject":
        """One field of this subject, which must be JSON."""

        def of(passage: Passage) -> Passage:
            data = fields.parse(passage.text)
            value = data if data is fields.ABSENT else fields.field(data, path)
            if value is fields.ABSENT:
                fact = "is not JSON" if data is fields.ABSENT else f'has no field "{path}"'
                raise _failure(passage, Finding(False, fact))
            return Passage(f'The field "{path}"', "" if value is None else fields.as_text(value))

        return replace(self, read=lambda: [of(passage) for passage in self.final()], settle=_already_final)

    def _verify_some(self, check: TextCheck) -> None:
        passages = self._passages()
        with_text = (each for each in passages if each.text.strip() or self.may_be_empty or check.suits_empty)
        if not any(check.matches(each.text) for each in with_text):
            raise Failed(
                f"Among these, there is none that {check.expectation}:",
                details=[f"{each.name}: {shorten(each.text) or '(empty)'}" for each in passages[-SHOWN:]],
            )

    def _passages(self) -> Sequence[Passage]:
        if (passages := self.read()) or (self.may_be_none and self.quantifier is Quantifier.NO):
            return passages
        raise Failed("There is nothing to check.")


def _failure(passage: Passage, finding: Finding) -> Failed:
    text, quote = mask(passage.text), mask(finding.quote)
    before, found, after = text.partition(quote) if quote else (text, "", "")
    if found:
        lead, tail = ("..." if len(part) > CONTEXT else "" for part in (before, after))
        excerpt = " ".join(f"{lead}{before[-CONTEXT:]}>>{shorten(found)}<<{after[:CONTEXT]}{tail}".split())
    else:
        excerpt = shorten(text, 300) or "(empty)"
    return Failed(f"{passage.name} {finding.fact}:", details=[excerpt], offending=[quote] if found else [])
