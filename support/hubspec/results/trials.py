"""One verdict from many trials of a scenario, or from many rows of an outline."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hubspec.conversation import Judgement
from hubspec.errors import BadInput
from hubspec.results import Attempt, Outcome, Tally, Verdict, stopping
from hubspec.results.stopping import Ending, Quota, Rule, Sequential
from hubspec.text.wording import count, shorten

MOST_TRIALS = 2000
"""The limit on @trials. It is also the most that the highest @pass_rate, 99, can take."""

_PASS_K = range(1, 11)


@dataclass(frozen=True)
class Repetition:
    """What the tags `@trials`, `@must_pass` and `@pass_rate` ask for."""

    trials: int | None = None
    must_pass: int | None = None
    pass_rate: float | None = None
    """In percent."""
    runs_all: bool = False
    """Set by `with_trials`: no stopping early."""

    def __post_init__(self) -> None:
        if self.trials is not None and not 1 <= self.trials <= MOST_TRIALS:
            raise BadInput(f"The number of trials should be from 1 to {MOST_TRIALS}, not {self.trials}.")
        if self.pass_rate is not None:
            self._check_pass_rate(self.pass_rate)
        elif self.must_pass is not None:
            if self.trials is None:
                raise BadInput(f"@must_pass={self.must_pass} needs @trials, to say out of how many.")
            if not 1 <= self.must_pass <= self.trials:
                raise BadInput(f"@must_pass={self.must_pass} should be from 1 to @trials={self.trials}.")

    def _check_pass_rate(self, percent: float) -> None:
        if not 1 <= percent <= 99:
            raise BadInput(
                f"@pass_rate={percent:g} should be a percentage from 1 to 99.",
                cure="To demand that every trial passes, use @trials." if percent > 99 else "",
            )
        if self.must_pass is not None or (self.trials is not None and not self.runs_all):
            raise BadInput(
                "@pass_rate decides by itself how many trials to run, so it cannot go with @trials or "
                "@must_pass.",
                cure="Keep either @pass_rate or the other two.",
            )

    @property
    def most(self) -> int:
        """The most trials that a verdict can take."""
        return self.trials or (Sequential(self.pass_rate / 100).cap if self.pass_rate else 1)

    def with_trials(self, trials: int) -> "Repetition":
        """The same demand on exactly this many trials: 8 of 10 becomes 32 of 40."""
        must_pass = math.ceil(self.must_pass * trials / self.most) if self.must_pass else None
        return Repetition(trials, must_pass, self.pass_rate, runs_all=True)

    @property
    def rule(self) -> Rule:
        if self.pass_rate:
            rate = self.pass_rate / 100
            return stopping.quota_for(rate, self.most) if self.runs_all else Sequential(rate)
        stops_early = self.must_pass is not None and not self.runs_all
        return Quota(self.must_pass or self.most, self.most, stops_early)


def decide(repetition: Repetition, outcomes: Sequence[Outcome]) -> Verdict | None:
    """The verdict on trials in the order they were started, or None while more are needed.

    Trials after the deciding one do not count, so running ahead in parallel changes nothing.
    """
    if not outcomes:
        return None
    if outcomes[0] is Outcome.SKIPPED or (repetition.most == 1 and not repetition.pass_rate):
        return Verdict(outcomes[0])
    rule = repetition.rule
    ending = stopping.first_ending(rule, (outcome is Outcome.PASSED for outcome in outcomes))
    if ending is None:
        return None
    counted = outcomes[: ending.trials]
    bar = repetition.pass_rate / 100 if repetition.pass_rate else None
    tally = Tally(
        ending.passed, ending.trials, stopping.interval(rule, ending, bar=bar), _pass_k(rule, ending)
    )
    outcome, score = _outcome(rule, ending, counted), _score(counted, "trial")
    if outcome is Outcome.BROKEN:
        return Verdict(outcome, f"{score}: the verdict depends on the broken ones.", tally)
    if bar is None:
        needed = f"{repetition.must_pass} of {repetition.most}" if repetition.must_pass else "all"
        return Verdict(outcome, f"{score}; {needed} must pass.", tally)
    lower = tally.interval[1] < bar and not any(map(_is_unknown, counted))
    return Verdict(outcome, _about_the_rate(ending, bar, score, lower=lower), tally)


def _pass_k(rule: Rule, ending: Ending) -> dict[int, float]:
    estimates = {k: stopping.pass_k(rule, ending, k) for k in _PASS_K}
    return {k: estimate for k, estimate in estimates.items() if estimate is not None}


def decide_stopped(repetition: Repetition, outcomes: Sequence[Outcome], why: str) -> Verdict:
    """The verdict on trials that the run cut short: failed if no further trial could have saved them."""
    if not outcomes:
        return Verdict(Outcome.NOT_RUN, why)
    at_best = decide(repetition, [*outcomes, *[Outcome.PASSED] * repetition.most])
    return _stopped(at_best, outcomes, "trial", why)


def decide_stopped_rows(must_pass: int, outcomes: Sequence[Outcome], why: str) -> Verdict:
    """The same for an outline, some of whose rows were not run."""
    ran = [each for each in outcomes if each is not Outcome.NOT_RUN]
    return (
        _stopped(decide_rows(must_pass, outcomes), ran, "row", why) if ran else Verdict(Outcome.NOT_RUN, why)
    )


def _stopped(at_best: Verdict | None, outcomes: Sequence[Outcome], noun: str, why: str) -> Verdict:
    score = _score(outcomes, noun)
    if at_best and at_best.outcome is Outcome.FAILED:
        return Verdict(Outcome.FAILED, f"{why} By then {score}, so it could no longer pass.")
    return Verdict(Outcome.BROKEN, f"{why} By then {score}, and the other {noun}s were not run.")


def decide_rows(must_pass: int, outcomes: Sequence[Outcome], *, are_trials: bool = False) -> Verdict:
    """The verdict on rows of which `must_pass` must pass. Recorded ones are trials of one scenario."""
    if not 1 <= must_pass <= len(outcomes):
        raise BadInput(f"@rows_must_pass={must_pass} should be from 1 to its {count(len(outcomes), 'row')}.")
    if len(set(outcomes)) == 1 and outcomes[0] in (Outcome.SKIPPED, Outcome.NOT_RUN):
        return Verdict(outcomes[0])
    rule, passed = Quota(must_pass, len(outcomes)), outcomes.count(Outcome.PASSED)
    ending = Ending(passed >= must_pass, passed, len(outcomes))
    outcome = _outcome(rule, ending, outcomes)
    doubt = ", so the verdict depends on the broken ones" if outcome is Outcome.BROKEN else ""
    chances = _pass_k(rule, ending) if are_trials else {}
    tally = Tally(passed, len(outcomes), stopping.fixed_interval(passed, len(outcomes)), chances)
    return Verdict(outcome, f"{_score(outcomes, 'row')}; {must_pass} must pass{doubt}.", tally)


def _is_unknown(outcome: Outcome) -> bool:
    return outcome not in (Outcome.PASSED, Outcome.FAILED, Outcome.KNOWN)


def _outcome(rule: Rule, ending: Ending, counted: Sequence[Outcome]) -> Outcome:
    """Failed only if it would have failed even had every broken trial passed."""
    if ending.verdict:
        return Outcome.PASSED
    if all(map(_is_unknown, counted)):
        return Outcome.BROKEN
    at_best = stopping.first_ending(rule, (each is Outcome.PASSED or _is_unknown(each) for each in counted))
    return Outcome.FAILED if at_best and not at_best.verdict else Outcome.BROKEN


def _score(outcomes: Sequence[Outcome], noun: str) -> str:
    score = f"{outcomes.count(Outcome.PASSED)} of {count(len(outcomes), noun)} passed"
    broken = sum(map(_is_unknown, outcomes))
    return f"{score} and {broken} {'was' if broken == 1 else 'were'} broken" if broken else score


def _about_the_rate(ending: Ending, bar: float, score: str, *, lower: bool) -> str:
    often = f"{bar * 100:g}% of the time"
    if ending.verdict:
        return f"Shown to pass more than {often}: {score}."
    if lower:
        return f"Shown to pass less than {often}: {score}."
    if ending.passed == ending.trials:
        fewest = math.ceil(math.log(stopping.RISK) / math.log(bar))
        return f"Not shown to pass more than {often}: {score}, but it takes at least {fewest}."
    return f"Not shown to pass more than {often}, nor less: {score}."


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
