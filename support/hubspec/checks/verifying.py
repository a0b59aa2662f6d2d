"""From a check to its outcome: waiting, refusing blind or cut-off evidence, negation and quantifiers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, Generic, Self, TypeVar

from hamcrest import assert_that, has_item, is_not
from hamcrest.core.core.isnot import IsNot
from hamcrest.core.matcher import Matcher

from hubspec.checks.mismatches import cut_off, mismatch, none_fits
from hubspec.checks.queries import NOTHING, Evidence, Missing, Quantifier, Query, Scope
from hubspec.checks.thinking_guard import refuse_hidden_tags
from hubspec.checks.worded_matcher import Worded
from hubspec.errors import EmptyText, Failed, NothingToCheck, Unseen
from hubspec.text.folding import is_blank
from hubspec.text.reading import shows_nothing
from hubspec.text.wording import join

T = TypeVar("T")

_CONTINUATIONS = ("", "x", "000", ". ")
"""Ways in which a text that was cut off might have gone on: "30" may be the start of "30000"."""


class Span(Enum):
    """When a check must hold."""

    NOW = auto()
    ALWAYS = auto()
    """Now, and again when the scenario ends."""
    SOMETIME = auto()
    """By the time that the scenario ends."""


_OPPOSITE = {Span.NOW: Span.NOW, Span.ALWAYS: Span.SOMETIME, Span.SOMETIME: Span.ALWAYS}


@dataclass(frozen=True)
class Check:
    """What a Then gives back: a query, and a matcher for what it finds."""

    query: Query[Any]
    matcher: Matcher[Any]
    awaited: bool = False
    """It passes as soon as it holds, and waits for that. Its negation first lets the target finish."""
    afterwards: Callable[[], object] = lambda: None
    """Called once it has passed."""
    span: Span = Span.NOW
    is_tested: Callable[[], bool] = lambda: True
    """False if it holds only because the thing that it is about never came up."""

    @classmethod
    def of(
        cls,
        name: str,
        read: Callable[[], object],
        scope: Scope,
        matcher: Matcher[Any],
        missing: Missing = NOTHING,
        *,
        awaited: bool = False,
    ) -> Self:
        """A check on a single value. `read` returns None while there is nothing to check."""
        return cls(Query.one(name, read, scope, missing), matcher, awaited)

    def then(self, afterwards: Callable[[], object]) -> Self:
        return replace(self, afterwards=afterwards)

    def negated(self) -> Self:
        return replace(self, matcher=is_not(self.matcher), span=_OPPOSITE[self.span])

    def verify(self) -> None:
        """Raises Failed if it does not hold, and Broken if the evidence cannot tell."""
        rule, ending = _Rule[Any].of(self), None
        wait_for_evidence(self.query)
        if self.awaited and not rule.negated:
            ending = self.query.scope.expect(lambda: rule.holds(self.query.read()))
        else:
            self.query.scope.settle(lambda: rule.is_decided(self.query.read()))
        rule.apply(read_evidence(self.query), ending or "")
        self.afterwards()


def wait_for_evidence(query: Query[T]) -> None:
    if blind := query.sees - query.scope.sights:
        raise Unseen(f"This check needs to see {join(sorted(blind))}, which this target does not show.")
    query.scope.begin()
    if not _may_find_none(query) and (ending := query.scope.expect(lambda: bool(query.read()))) is not None:
        raise _nothing_found(query, ending)


def read_evidence(query: Query[T]) -> Sequence[Evidence[T]]:
    query.scope.require(query.sees)
    if not ((evidence := query.read()) or _may_find_none(query)):
        raise _nothing_found(query, "")
    return evidence


def _may_find_none(query: Query[T]) -> bool:
    return query.may_be_none and query.quantifier is Quantifier.NO


def _nothing_found(query: Query[T], ending: str) -> Failed:
    return NothingToCheck(f"{query.missing if isinstance(query.missing, str) else query.missing()}{ending}.")


@dataclass(frozen=True)
class _Rule(Generic[T]):
    """A check in its simplest form: some or all of the evidence does, or does not, match."""

    query: Query[T]
    matcher: Matcher[Any]
    negated: bool

    @classmethod
    def of(cls, check: Check) -> Self:
        matcher, negated = check.matcher, check.query.quantifier is Quantifier.NO
        while isinstance(matcher, IsNot):
            matcher, negated = matcher.matcher, not negated
        if negated and isinstance(matcher, Worded):
            matcher = matcher.forbidden or matcher
        return cls(check.query, matcher, negated)

    @property
    def _needs_only_one(self) -> bool:
        return self.query.quantifier is Quantifier.SOME

    def holds(self, evidence: Sequence[Evidence[T]]) -> bool:
        evidence = self._relevant(evidence)
        matches = (self.matcher.matches(each.value) for each in evidence)
        return bool(evidence) and (any if self._needs_only_one else all)(matches)

    def is_decided(self, evidence: Sequence[Evidence[T]]) -> bool:
        """Whether nothing that may still come could change the outcome."""
        evidence = self._relevant(evidence)
        if self._needs_only_one != self.negated:  # one example passes `some`, and one fails `no`
            return any(map(self._matches_for_good, evidence))
        return self.query.quantifier is None and all(map(self._matches_for_good, evidence))

    def apply(self, evidence: Sequence[Evidence[T]], ending: str) -> None:
        """Evidence that was cut off counts only if its visible part already decides the check."""
        evidence = self._relevant(evidence)
        unclear = [each for each in evidence if not (each.whole or self._matches_for_good(each))]
        clear = [each for each in evidence if each not in unclear]
        wanted = is_not(self.matcher) if self.negated else self.matcher
        refuse_hidden_tags(clear, self.matcher, wanted)
        if self._needs_only_one:
            if _complaint([each.value for each in clear if not self._is_blank(each)], has_item(wanted)):
                raise cut_off(unclear[0]) if unclear else none_fits(clear, self.matcher, self.negated, ending)
            return
        for each in sorted(clear, key=self._is_blank):
            if self._is_blank(each):
                error = NothingToCheck if self.negated or self.matcher.matches(each.value) else EmptyText
                raise error(f"{each.name} is empty, so there is nothing to check.")
            if complaint := _complaint(each.value, wanted):
                raise mismatch(each, self.matcher, complaint, ending)
        if unclear:
            raise cut_off(unclear[0])

    def _relevant(self, evidence: Sequence[Evidence[T]]) -> list[Evidence[T]]:
        return [each for each in evidence if self.negated or not each.only_against]

    def _matches_for_good(self, evidence: Evidence[T]) -> bool:
        is_lasting = isinstance(self.matcher, Worded) and self.matcher.lasting
        value: Any = evidence.value
        is_open = isinstance(value, str) and not evidence.whole
        values = [value + more for more in _CONTINUATIONS] if is_open else [value]
        return is_lasting and not self._is_blank(evidence) and all(map(self.matcher.matches, values))

    def _is_blank(self, evidence: Evidence[T]) -> bool:
        is_allowed = self.query.may_be_empty or (
            isinstance(self.matcher, Worded) and self.matcher.suits_empty
        )
        if is_allowed or not isinstance(evidence.value, str) or not shows_nothing(evidence.value):
            return False
        # Markup that shows nothing is still there for a check that asks for it: `is exactly "<br>"`.
        return is_blank(evidence.value) or self.negated or self.matcher.matches("")


def _complaint(value: object, matcher: Matcher[Any]) -> str:
    """What PyHamcrest has against the value, if anything."""
    try:
        assert_that(value, matcher)
    except Failed:  # raised by the matcher itself, when something that it needs is missing
        raise
    except AssertionError as error:
        return str(error)
    return ""
