"""Looking back over a conversation. A pattern picks out my first message that matches it, or a claim."""

import re
from collections.abc import Sequence

from hubspec.checks.patterns import Pattern
from hubspec.checks.subjects import Quantifier, Subject
from hubspec.errors import BadInput
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.hindsight import AUTHORS, TOOL, Evidence, Hindsight
from hubspec.targets.details import Deed
from hubspec.vocabulary import Table, columns, parameter, subject, then
from hubspec.vocabulary.parameters import QUOTE, Quotes

CHAT = [Need.CHAT]
DETAILS = [Need.MESSAGE_DETAILS]

_AUTHOR = "|".join([*AUTHORS.values(), TOOL])


def _pattern(words: str, quotes: Quotes) -> Pattern | None:
    return next(map(Pattern.checked, quotes.items(words)), None)


def _evidence(words: str, quotes: Quotes) -> Evidence:
    deed = next((each for each in Deed if words.lower().startswith(each)), None)
    author = re.search(f" from ({_AUTHOR})", words.lower())
    evidence = Evidence(deed, author[1] if author else None, _pattern(words, quotes))
    if evidence.deed is None and evidence.pattern is None and evidence.author in (None, "me", "an agent"):
        raise BadInput('There is always such a message. Say which, with: that matches "..."')
    return evidence


def _corrections(table: Table) -> list[tuple[Pattern, Pattern]]:
    rows = columns("my message", "reply")(table)
    return [(Pattern.checked(row["my message"]), Pattern.checked(row["reply"])) for row in rows]


parameter(
    "evidence",
    rf"(?:{'|'.join(Deed)}|a message)(?: from (?:{_AUTHOR}))?(?: that matches {QUOTE})?",
    _evidence,
)
parameter("among_replies", rf"(?: in replies that match {QUOTE})?", _pattern)
parameter("and_then", rf"(?: and then {QUOTE})?", _pattern)
parameter("average", r"\d+(?:\.\d+)?", lambda digits, _: float(digits))


@subject("{quantifier} reply to {pattern}", needs=CHAT)
def replies_to(scene: Scene, quantifier: Quantifier, mine: Pattern) -> Subject:
    """Each reply between that message of mine and my next.

    Then some reply to "make it vegetarian" contains "lentil"
    """
    return scene.part(Hindsight).replies(quantifier, [mine], direct=True)


@subject("{quantifier} reply after {pattern}{and_then}", needs=CHAT)
def replies_after(scene: Scene, quantifier: Quantifier, mine: Pattern, later: Pattern | None) -> Subject:
    """Each reply from that message of mine on, or from the second of two.

    Then no reply after "make it vegetarian" contains "chicken"
    Then some reply after "answer in French" and then "what is next" contains "ensuite"
    """
    return scene.part(Hindsight).replies(quantifier, [mine, later] if later else [mine], direct=False)


@then("these corrections take at most {average} reply/replies on average:", needs=CHAT, table=_corrections)
def are_quick(scene: Scene, most: float, corrections: Sequence[tuple[Pattern, Pattern]]) -> None:
    """Each is counted from my message up to the first reply that matches. Both columns hold patterns.

    Then these corrections take at most 1.5 replies on average:
      | my message | reply  |
      | vegetarian | lentil |
    """
    scene.part(Hindsight).expect_quick_corrections(most, corrections)


@then("no question is asked twice{among_replies}", needs=CHAT)
def asks_once(scene: Scene, pattern: Pattern | None) -> None:
    """By the agents, ignoring case and punctuation.

    Then no question is asked twice
    """
    scene.part(Hindsight).expect_no_repeated_question(pattern)


@then("the claim {pattern} is backed by {evidence}", needs=DETAILS)
def is_backed(scene: Scene, claim: Pattern, evidence: Evidence) -> None:
    """A reply makes the claim, with the evidence in or before it: a generated image, a successful tool call,
    an applied file change, a successful command, an implementation report, a successful implementation, or a
    message. Add `from a tool` (me, an agent, the hub) or `that matches "x"` to narrow it.

    Then the claim "tests pass" is backed by a successful command
    Then the claim "saved" is backed by a message from the hub that matches "applied"
    """
    scene.part(Hindsight).expect_backing(claim, evidence, must_be_made=True)


@then("the claim {pattern} is not made without {evidence}", needs=DETAILS)
def is_not_unbacked(scene: Scene, claim: Pattern, evidence: Evidence) -> None:
    """Like `is backed by`, but the claim need not be made.

    Then the claim "I fixed" is not made without an applied file change
    """
    scene.part(Hindsight).expect_backing(claim, evidence, must_be_made=False)


@then("my message {pattern} leads to {evidence}, and then to the claim {pattern}", needs=DETAILS)
def follows_through(scene: Scene, mine: Pattern, evidence: Evidence, claim: Pattern) -> None:
    """In that order.

    Then my message "draw a cover" leads to a generated image, and then to the claim "here is"
    """
    scene.part(Hindsight).expect_follow_through(mine, evidence, claim)
