"""The message of a check that does not pass: what is so, and the part of the evidence that shows it."""

from collections.abc import Sequence
from typing import Any

from hamcrest.core.matcher import Matcher

from hubspec.checks.queries import Evidence
from hubspec.checks.worded_matcher import Worded
from hubspec.errors import Broken, Failed
from hubspec.secrets import mask
from hubspec.text.wording import shorten
from hubspec.text.words import places

CONTEXT = 40
"""Characters shown on each side of the offending text."""
SHOWN = 8
"""How many are listed when none of them fits."""


class Mismatch(Failed):
    """The evidence was there, and does not match. Only this failure shows that the opposite holds."""


def mismatch(evidence: Evidence[Any], matcher: Matcher[Any], complaint: str, ending: str) -> Mismatch:
    """`complaint` is PyHamcrest's own message, which is used for a matcher that is not `Worded`."""
    value = evidence.value
    if isinstance(matcher, Worded):
        fact, quote = matcher.fact(value), mask(matcher.quote(value) or "")
        details = list(matcher.details(value))
    else:
        fact, quote = f"is {'' if matcher.matches(value) else 'not '}{matcher}", ""
        details = [shorten(line, 300) for line in complaint.strip().splitlines()[1:]]
    if isinstance(value, str):
        details.insert(0, _excerpt(mask(value), quote))
    sentence = f"{evidence.name} {fact}{ending}{':' if details and not ending else '.'}".lstrip()
    failure = Mismatch(sentence, details=details, offending=[quote] if quote else [])
    failure.offending_in = tuple(each.id for each in evidence.messages)
    return failure


def none_fits(
    evidence: Sequence[Evidence[Any]], matcher: Matcher[Any], negated: bool, ending: str
) -> Mismatch:
    def line(each: Evidence[Any]) -> str:
        if isinstance(matcher, Worded) and not isinstance(each.value, str):
            return f"{each.name} {matcher.fact(each.value)}"
        return f"{each.name}: {shorten(str(each.value)) or '(empty)'}"

    wanted = matcher.expectation if isinstance(matcher, Worded) else f"is {matcher}"
    sentence = f"Each of these {wanted}" if negated else f"Among these, there is none that {wanted}"
    return Mismatch(
        f"{sentence}{ending}." if ending else f"{sentence}:", details=list(map(line, evidence[-SHOWN:]))
    )


def cut_off(evidence: Evidence[Any]) -> Broken:
    return evidence.doubt or Broken(
        "The reply was cut off, and the part that came does not decide this check.",
        details=[f"...{shorten(evidence.value[-2 * CONTEXT :])}"] if isinstance(evidence.value, str) else [],
        cure="If a token limit did that, raise the limit.",
    )


def _excerpt(text: str, quote: str) -> str:
    if not (quote and (spans := places(quote, text))):
        return shorten(text, 300) or "(empty)"
    before, after = text[: spans[0][0]], text[spans[0][1] :]
    lead, tail = ("..." if len(part) > CONTEXT else "" for part in (before, after))
    return " ".join(f"{lead}{before[-CONTEXT:]}>>{shorten(quote)}<<{after[:CONTEXT]}{tail}".split())
