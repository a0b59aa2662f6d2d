"""The checks on plain text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from hamcrest.core.base_matcher import BaseMatcher
from hamcrest.core.description import Description
from hamcrest.core.matcher import Matcher
from hamcrest.core.string_description import StringDescription

from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.text.folding import find, fold
from hubspec.text.wording import count, quoted, shorten


@dataclass(frozen=True)
class Finding:
    holds: bool
    fact: str
    """What is true of the text either way, to follow its name: 'contains "kubectl"'."""
    quote: str = ""
    """The part of the text that shows it."""


class TextCheck(BaseMatcher[str]):
    """A matcher that can also say what it found, so that its opposite explains itself too."""

    def __init__(
        self,
        expectation: str,
        examine: Callable[[str], Finding],
        *,
        lasting: bool = False,
        suits_empty: bool = False,
    ) -> None:
        self.expectation = expectation
        self.examine = examine
        self.lasting = lasting
        """Once it holds, more text cannot undo that."""
        self.suits_empty = suits_empty

    def _matches(self, item: str) -> bool:
        return self.examine(item).holds

    def describe_to(self, description: Description) -> None:
        description.append_text(f"text that {self.expectation}")

    def describe_mismatch(self, item: str, mismatch_description: Description) -> None:
        mismatch_description.append_text(f"it {self.examine(item).fact}")


def as_text_check(matcher: Matcher[str]) -> TextCheck:
    """Any PyHamcrest matcher can serve as a check."""
    if isinstance(matcher, TextCheck):
        return matcher
    wanted = str(StringDescription().append_description_of(matcher))

    def examine(text: str) -> Finding:
        holds = matcher.matches(text)
        return Finding(holds, f"is {wanted}" if holds else f"is not {wanted}")

    return TextCheck(f"is {wanted}", examine)


def opposite(check: TextCheck) -> TextCheck:
    def examine(text: str) -> Finding:
        finding = check.examine(text)
        return replace(finding, holds=not finding.holds)

    return TextCheck(f"never {check.expectation}", examine)


def contains(needle: str, *, whole_word: bool = False) -> TextCheck:
    what = f'the word "{shorten(needle)}"' if whole_word else f'"{shorten(needle)}"'

    def examine(text: str) -> Finding:
        quote = find(needle, text, whole_word=whole_word)
        return (
            Finding(True, f"contains {what}", quote) if quote else Finding(False, f"does not contain {what}")
        )

    return TextCheck(f"contains {what}", examine, lasting=True)


def contains_exactly(needle: str) -> TextCheck:
    what = f'the exact text "{shorten(needle)}"'

    def examine(text: str) -> Finding:
        if needle in text:
            return Finding(True, f"contains {what}", needle)
        return Finding(False, f"does not contain {what}")

    return TextCheck(f"contains {what}", examine, lasting=True)


def starts_with(beginnings: Sequence[str]) -> TextCheck:
    listed = quoted(beginnings, "or")

    def examine(text: str) -> Finding:
        for beginning in beginnings:
            if fold(text).startswith(fold(beginning)):
                return Finding(True, f'starts with "{beginning}"', find(beginning, text) or "")
        return Finding(False, f"does not start with {listed}")

    return TextCheck(f"starts with {listed}", examine, lasting=True)


def matches(pattern: Pattern) -> TextCheck:
    def examine(text: str) -> Finding:
        quote = pattern.find(text)
        verb = "does not match" if quote is None else "matches"
        return Finding(quote is not None, f'{verb} "{pattern.source}"', quote or "")

    looks_ahead = any(sign in pattern.source for sign in ("(?!", r"\Z", r"\z"))
    return TextCheck(f'matches "{pattern.source}"', examine, lasting=not looks_ahead)


def contains_any(needles: Sequence[str]) -> TextCheck:
    return _any_of(map(contains, needles), "contains", needles)


def matches_any(patterns: Sequence[Pattern]) -> TextCheck:
    return _any_of(map(matches, patterns), "matches", [pattern.source for pattern in patterns])


def _any_of(alternatives: Iterable[TextCheck], verb: str, names: Sequence[str]) -> TextCheck:
    checks, listed = list(alternatives), quoted(names, "or")

    def examine(text: str) -> Finding:
        findings = (check.examine(text) for check in checks)
        return next((found for found in findings if found.holds), Finding(False, f"{verb} none of {listed}"))

    return TextCheck(f"{verb} any of {listed}", examine, lasting=all(check.lasting for check in checks))


def all_of(required: Iterable[TextCheck]) -> TextCheck:
    checks = list(required)
    expectation = " and ".join(check.expectation for check in checks)

    def examine(text: str) -> Finding:
        missed = [found.fact for check in checks if not (found := check.examine(text)).holds]
        return Finding(not missed, " and ".join(missed) or expectation)

    return TextCheck(expectation, examine, lasting=all(check.lasting for check in checks))


def is_exactly(expected: str) -> TextCheck:
    def examine(text: str) -> Finding:
        if text == expected:
            return Finding(True, f'is exactly "{shorten(expected)}"', text)
        hint = " (it differs only in white space)" if text.split() == expected.split() else ""
        return Finding(False, f'is not exactly "{shorten(expected)}"{hint}')

    return TextCheck(f'is exactly "{shorten(expected)}"', examine)


def is_empty() -> TextCheck:
    return TextCheck(
        "is empty", lambda text: Finding(not text, "is not empty" if text else "is empty"), suits_empty=True
    )


def has_length(amount: Amount, unit: str, measure: Callable[[str], int] = len) -> TextCheck:
    def examine(text: str) -> Finding:
        length = measure(text)
        fact = f"is {count(length, unit)} long"
        return Finding(True, fact) if length in amount else Finding(False, f"{fact}, not {amount}")

    return TextCheck(f"is {amount} {unit}s long", examine, lasting=amount.is_open)
