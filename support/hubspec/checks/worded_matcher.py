"""A PyHamcrest matcher, with the words that an author reads when it does not hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hamcrest.core.base_matcher import BaseMatcher
from hamcrest.core.description import Description
from hamcrest.core.matcher import Matcher

Words = str | Callable[[Any], str]


@dataclass(eq=False, repr=False)
class Worded(BaseMatcher[Any]):
    """It has words for both outcomes, so that its negation explains itself too."""

    matcher: Matcher[Any] | Callable[[Any], object]
    """A plain function will do: the value matches if the result is true."""
    yes: Words
    """What is true of a value that matches, to follow its name: 'contains "kubectl"'."""
    no: Words = ""
    """What is true of one that does not. Leave it out if `yes` is a function that describes both."""
    wanted: str = ""
    """What is looked for, where `yes` depends on the value."""
    lasting: bool = False
    """Once it matches, more text or more events cannot undo that."""
    suits_empty: bool = False
    """Whether it can judge empty text, which fails any other check."""
    quote: Callable[[Any], str | None] = lambda value: None
    """The part of the value that decides, for reports to mark."""
    details: Callable[[Any], Sequence[str]] = lambda value: ()
    forbidden: "Worded | None" = None
    """What its negation rules out, where that is more than it matches: a doubtful case passes neither."""

    @property
    def expectation(self) -> str:
        return self.yes if isinstance(self.yes, str) else self.wanted

    def fact(self, value: Any) -> str:
        words = self.yes if self._matches(value) or not self.no else self.no
        return words if isinstance(words, str) else words(value)

    def describe_to(self, description: Description) -> None:
        description.append_text(f"one that {self.expectation}")

    def describe_mismatch(self, item: Any, mismatch_description: Description) -> None:
        mismatch_description.append_text(f"it {self.fact(item)}")

    def describe_match(self, item: Any, match_description: Description) -> None:
        self.describe_mismatch(item, match_description)

    def _matches(self, item: Any) -> bool:
        return self.matcher.matches(item) if isinstance(self.matcher, Matcher) else bool(self.matcher(item))
