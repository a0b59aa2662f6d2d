"""The matchers for numbers in a text."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal

from hubspec.checks.matchers import finds
from hubspec.checks.worded_matcher import Worded
from hubspec.errors import BadInput, Broken
from hubspec.text.folding import as_typed
from hubspec.text.numbers import Number, amounts_in, claims_in, meanings_in, numbers_in
from hubspec.text.reading import readings, without_struck_out
from hubspec.text.wording import join, shorten


def value_of(written: str) -> Decimal:
    values = [each.value for each in numbers_in(as_typed(written))]
    if len(values) != 1 or values[0] is None:
        raise BadInput(f'"{shorten(written, 60)}" is not one number.')
    return values[0]


def contains_number(written: str) -> Worded:
    """One that is struck out, ambiguous or part of a formula passes neither this nor its negation."""
    wanted = value_of(written)

    def search(read: str, *, doubtful: bool) -> str | None:
        amounts = amounts_in(read.replace("{,}", ","), doubtful=doubtful)  # LaTeX writes 4{,}250
        return next(
            (each.written for each in amounts if each.value == wanted or (doubtful and may_be(each))), None
        )

    def may_be(number: Number) -> bool:
        """In much of Europe, 4.250 is 4250."""
        return abs(wanted) in number.meanings and number.value == wanted / 1000

    def stated(text: str) -> str | None:
        return search(as_typed(without_struck_out(text)), doubtful=False)

    yes, no = f"contains the number {written}", f"does not contain the number {written}"
    anywhere = finds(lambda text: search(_as_read(text), doubtful=True) or stated(text), yes, no)
    aside = ", except where it is struck out, is ambiguous, marks a list's item or is part of a formula"
    return replace(
        finds(stated, yes, no), no=lambda text: no + aside * anywhere.matches(text), forbidden=anywhere
    )


def invents_number(
    sources: Callable[[str], Iterable[str]], unseen: Callable[[str], str | None] = lambda text: None
) -> Worded:
    """For a text, `sources` gives what it may quote, and `unseen` names a source that is hidden."""

    def invented(text: str) -> list[Number]:
        known = set().union(*map(meanings_in, sources(text)))
        claims = claims_in(_as_read(text))
        found = [each for each in claims if not (each.meanings & known or set() < each.parts <= known)]
        if found and (hidden := unseen(text)):
            raise Broken(
                f"Nothing that can be seen explains {_listed(found)}, but it may come from {hidden}.",
                cure="Send the target's model calls through the stand-in, and give numbers as text.",
            )
        return found

    def quote(text: str) -> str | None:
        """With the word before it if need be, so that the 5 in an earlier 2025 is not marked instead."""
        read = _as_read(text)
        for start, end in (each.span for each in invented(text)):
            before = re.findall(r"\S*\s*\Z", read[max(start - 20, 0) : start])[0]
            choices = (read[start:end], before + read[start:end])
            return next((each for each in choices if text.count(each) == 1), choices[0])
        return None

    def fact(text: str) -> str:
        return (
            f"has {_listed(invented(text))}, which is in no message of mine, tool's result or system prompt"
        )

    return Worded(invented, fact, "invents no number", wanted="invents a number", quote=quote)


def _as_read(text: str) -> str:
    """Only as it is shown, since `1**4250**` is one number."""
    *_, last = readings(text)
    return as_typed(last.text)


def _listed(numbers: Iterable[Number]) -> str:
    first, *others = dict.fromkeys(shorten(each.written, 40) for each in numbers)
    return f"the number {first}" + (f" (and {join(others[:8])})" if others else "")
