"""When verdicts on one text disagree, it is the judge that wavers, not the target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hubspec.conversation import Judgement
from hubspec.results.attempts import Attempt
from hubspec.results.scenarios import Verdict
from hubspec.text.wording import shorten


def instability(votes: Iterable[Judgement]) -> str:
    """A sentence if the judge has said both yes and no about one claim and one text; otherwise empty."""
    answers: dict[tuple[str, str], list[bool]] = {}
    for vote in votes:
        if vote.agrees is not None:
            answers.setdefault((vote.claim, vote.text), []).append(vote.agrees)
    for (claim, _), given in answers.items():
        if len(set(given)) > 1:
            return (
                "The judge is the unstable part: on the same text, it agreed with "
                f'"{shorten(claim, 60)}" {sum(given)} of {len(given)} times.'
            )
    return ""


def naming_unstable_judge(verdict: Verdict, attempts: Sequence[Attempt]) -> Verdict:
    """The verdict on several trials, with a reason that says so if the judge contradicted itself in them."""
    doubt = instability(vote for attempt in attempts for vote in attempt.transcript.judgements)
    return replace(verdict, reason=f"{verdict.reason} {doubt}") if doubt and verdict.tally else verdict
