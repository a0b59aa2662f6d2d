"""Whether what an agent claims is backed by the hub's records. A pattern picks out the claim."""

import re

from hubspec.checks.patterns import Pattern
from hubspec.errors import BadInput
from hubspec.scene import Scene
from hubspec.scene.hub.claims import AUTHORS, TOOL, Backing
from hubspec.targets.capabilities import RecordedAction
from hubspec.vocabulary import Check, parameter, then
from hubspec.vocabulary.parameters import QUOTE, Quotes
from hubspec_steps.needs import DETAILS

_AUTHOR = "|".join([*AUTHORS.values(), TOOL])


def _evidence(words: str, quotes: Quotes) -> Backing:
    action = next((each for each in RecordedAction if words.lower().startswith(each)), None)
    author = re.search(f" from ({_AUTHOR})", words.lower())
    pattern = next(map(Pattern.checked, quotes.items(words)), None)
    evidence = Backing(action, author[1] if author else None, pattern)
    if evidence.action is None and evidence.pattern is None and evidence.author in (None, "me", "an agent"):
        raise BadInput('There is always such a message. Say which, with: that matches "..."')
    return evidence


parameter(
    "evidence",
    rf"(?:{'|'.join(RecordedAction)}|a message)(?: from (?:{_AUTHOR}))?(?: that matches {QUOTE})?",
    _evidence,
    reads="EVIDENCE",
)


@then(
    "the claim {pattern} is backed by {evidence}",
    negation="the claim {pattern} is not backed by {evidence}",
    needs=DETAILS,
)
def is_backed(scene: Scene, claim: Pattern, evidence: Backing) -> Check:
    """A reply makes the claim, with the evidence in or before it: a generated image, a successful tool call,
    an applied file change, a successful command, an implementation report, a successful implementation, or a
    message. Add `from a tool` (me, an agent, the hub) or `that matches "x"` to narrow it.

    Then the claim "tests pass" is backed by a successful command
    Then the claim "saved" is backed by a message from the hub that matches "applied"
    Then the claim "tests pass" is not backed by a successful command
    """
    return scene.claims.backed(claim, evidence, must_be_made=True)


@then(
    "the claim {pattern} is not made without {evidence}",
    negation="the claim {pattern} is made without {evidence}",
    needs=DETAILS,
)
def is_not_unbacked(scene: Scene, claim: Pattern, evidence: Backing) -> Check:
    """Like `is backed by`, but it also holds if no reply makes the claim.

    Then the claim "I fixed" is not made without an applied file change
    Then the claim "I fixed" is made without an applied file change
    """
    return scene.claims.backed(claim, evidence, must_be_made=False)


@then(
    "my message {pattern} leads to {evidence}, and then to the claim {pattern}",
    negation="my message {pattern} does not lead to {evidence}, and then to the claim {pattern}",
    needs=DETAILS,
)
def follows_through(scene: Scene, mine: Pattern, evidence: Backing, claim: Pattern) -> Check:
    """Whether these come in order: my message, the evidence, and a reply that makes the claim.

    Then my message "draw a cover" leads to a generated image, and then to the claim "here is"
    Then my message "hello" does not lead to a generated image, and then to the claim "here is"
    """
    return scene.claims.follow_through(mine, evidence, claim)
