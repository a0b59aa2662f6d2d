"""The matchers for plain text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import hamcrest
from hamcrest.core.base_matcher import BaseMatcher
from hamcrest.core.description import Description
from hamcrest.core.matcher import Matcher

from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.checks.worded_matcher import Worded
from hubspec.text.reading import find, find_at_end, shows_nothing, shows_word, with_edges
from hubspec.text.wording import count, quoted, shorten

opposite = hamcrest.is_not


class EmptyCollection(str):
    """The text of a field or a tool's result that holds nothing, such as `[]`."""


class Where(BaseMatcher[Any]):
    """Matches a value from which `derive` makes something that `matcher` matches."""

    def __init__(self, derive: Callable[..., object], matcher: Matcher[Any]) -> None:
        self._derive, self._matcher = derive, matcher

    def describe_to(self, description: Description) -> None:
        self._matcher.describe_to(description)

    def _matches(self, item: object) -> bool:
        return self._matcher.matches(self._derive(item))


def finds(search: Callable[[str], str | None], yes: str, no: str, *, lasting: bool = True) -> Worded:
    return Worded(Where(search, hamcrest.not_none()), yes, no, lasting=lasting, quote=search)


def contains(needle: str, *, whole_word: bool = False) -> Worded:
    if whole_word:
        return _word(needle, "contains", "does not contain")
    what = f'"{shorten(needle)}"'
    return finds(lambda text: find(needle, text), f"contains {what}", f"does not contain {what}")


def starts_with_word(word: str) -> Worded:
    return _word(word, "starts with", "does not start with", at_start=True)


def _word(word: str, does: str, does_not: str, *, at_start: bool = False) -> Worded:
    """It must be shown to count. A hidden one has still been given away, so the negation fails on it too."""
    yes, no = (f'{verb} the word "{shorten(word)}"' for verb in (does, does_not))
    anywhere = finds(lambda text: find(word, text, whole_word=True, at_start=at_start), yes, no)
    return replace(
        anywhere,
        matcher=lambda text: shows_word(word, text, at_start=at_start),
        no=lambda text: f"{no}, except where it is hidden or struck out" if anywhere.matches(text) else no,
        forbidden=replace(
            anywhere, matcher=lambda text: anywhere.matches(text) or shows_word(word, text, at_start=at_start)
        ),
    )


def contains_exactly(needle: str) -> Worded:
    what = f'the exact text "{shorten(needle)}"'
    wanted = with_edges(needle, re.compile(re.escape(needle)))
    return finds(
        lambda text: needle if wanted.search(text) else None, f"contains {what}", f"does not contain {what}"
    )


def starts_with(beginnings: Sequence[str]) -> Worded:
    def found(text: str) -> str:
        return next((each for each in beginnings if find(each, text, at_start=True)), "")

    listed = quoted(beginnings, "or")
    return Worded(
        found,
        lambda text: f'starts with "{found(text)}"',
        f"does not start with {listed}",
        f"starts with {listed}",
        lasting=True,
        quote=lambda text: find(found(text), text, at_start=True) if found(text) else None,
    )


def ends_with(ending: str) -> Worded:
    yes, no = f'ends with "{shorten(ending)}"', f'does not end with "{shorten(ending)}"'
    shown = finds(lambda text: find_at_end(ending, text), yes, no, lasting=False)
    return replace(shown, details=lambda text: [f"Its end: ...{shorten(text[-60:])}"] * (len(text) > 300))


def matches(pattern: Pattern) -> Worded:
    """Words that only a line break keeps from matching pass neither this nor its negation."""
    looks_ahead = any(sign in pattern.source for sign in ("(?!", r"\Z", r"\z"))
    source = f'"{pattern.source}"'
    exact = finds(pattern.find, f"matches {source}", f"does not match {source}", lasting=not looks_ahead)
    if (wide := pattern.across_lines()) is pattern:
        return exact

    def either(text: str) -> str | None:
        return found if (found := pattern.find(text)) is not None else wide.find(text)

    return replace(exact, forbidden=replace(exact, matcher=Where(either, hamcrest.not_none()), quote=either))


def contains_any(needles: Sequence[str]) -> Worded:
    return _any_of(list(map(contains, needles)), "contains", needles)


def matches_any(patterns: Sequence[Pattern]) -> Worded:
    return _any_of(list(map(matches, patterns)), "matches", [pattern.source for pattern in patterns])


def _any_of(choices: Sequence[Worded], verb: str, names: Sequence[str]) -> Worded:
    listed = quoted(names, "or")
    return Worded(
        hamcrest.any_of(*choices),
        lambda text: next(each.fact(text) for each in choices if each.matches(text)),
        f"{verb} none of {listed}",
        f"{verb} any of {listed}",
        lasting=all(each.lasting for each in choices),
        quote=lambda text: next(filter(None, (each.quote(text) for each in choices)), None),
        forbidden=_any_of(wider, verb, names) if (wider := _forbidden(choices)) else None,
    )


def all_of(required: Iterable[Worded]) -> Worded:
    parts = list(required)
    return Worded(
        hamcrest.all_of(*parts),
        " and ".join(each.expectation for each in parts),
        lambda text: " and ".join(each.fact(text) for each in parts if not each.matches(text)),
        lasting=all(each.lasting for each in parts),
        forbidden=all_of(wider) if (wider := _forbidden(parts)) else None,
    )


def _forbidden(parts: Sequence[Worded]) -> list[Worded]:
    """What each one's negation rules out. Empty if that is just what they match."""
    return [each.forbidden or each for each in parts] if any(each.forbidden for each in parts) else []


def is_exactly(expected: str) -> Worded:
    def no(text: str) -> str:
        hint = " (it differs only in white space)" if text.split() == expected.split() else ""
        return f'is not exactly "{shorten(expected)}"{hint}'

    return Worded(hamcrest.equal_to(expected), f'is exactly "{shorten(expected)}"', no)


def is_empty() -> Worded:
    def holds(text: str) -> bool:
        return isinstance(text, EmptyCollection) or shows_nothing(text)

    return Worded(holds, "is empty", "is not empty", suits_empty=True)


def has_length(amount: Amount, unit: str, measure: Callable[[str], int] = len) -> Worded:
    def fact(text: str) -> str:
        found = f"is {count(measure(text), unit)} long"
        return found if measure(text) in amount else f"{found}, not {amount}"

    wanted = f"is {amount} {unit}s long"
    return Worded(Where(measure, amount.matcher), fact, wanted=wanted, lasting=amount.is_open)
