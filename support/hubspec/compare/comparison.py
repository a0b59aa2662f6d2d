"""Two runs, scenario by scenario: better, worse or cannot tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from hubspec.compare.edits import Edit, Edits
from hubspec.results import Outcome, Run, ScenarioInfo, ScenarioResult, significance
from hubspec.results.mean_pass_k import mean_pass_k, repeated
from hubspec.results.significance import Score
from hubspec.results.stopping import RISK, fixed_interval
from hubspec.runner.recheck import source_of
from hubspec.text.wording import count, join

SMALLEST_CHANGE = 0.1
"""The advice on how many trials to run aims to detect the change that was seen, or at least this one."""

_WITHOUT_CHANCE = ("scripted", "replay")
_STOPPING_TAGS = ("pass_rate=", "must_pass=")

# What a recorded fact is about, by the first part of its name.
_THINGS = {
    "suite": "commit",
    "target": "commit",
    "model": "model",
    "agent": "model",
    "simulated_user": "simulated user",
    "rounds": "budget",
    "messages": "budget",
}
_INCIDENTAL = ("time", "seed", "trials")
"""These facts change nothing that is tested."""
_WORTH_FINDING = (0.95, 0.5)
"""The pass rates that further trials should tell apart, where a single trial gave no estimate."""


class Change(StrEnum):
    """In the order of showing."""

    WORSE = "worse"
    NOW_FAILS = "now fails"
    """It passed and now fails, but that may be chance."""
    BETTER = "better"
    NOW_PASSES = "now passes"
    EDITED = "edited"
    """Its steps differ, so a different result says nothing about the target."""
    CANNOT_TELL = "cannot tell"
    SAME = "same"
    """Only if neither run used a live model."""
    NOT_COMPARED = "not compared"


@dataclass(frozen=True, slots=True)
class Side:
    """How one scenario did in one run."""

    result: ScenarioResult
    score: Score
    broken: int
    may_have_stopped_early: bool
    by_chance: bool
    """Whether its trials are a sample: of a live model, or of recorded conversations that count together."""

    @property
    def at_best(self) -> Score:
        """The score if every broken trial had passed."""
        return Score(self.score.passed + self.broken, self.score.trials)

    @property
    def interval(self) -> tuple[float, float]:
        tally = self.result.verdict.tally
        return tally.interval if tally else fixed_interval(*self.score)

    @property
    def passes(self) -> bool:
        """Also of a known failure that no longer happens."""
        every_attempt = {each.outcome for each in self.result.attempts} == {Outcome.PASSED}
        return every_attempt or self.result.verdict.outcome is Outcome.PASSED

    @property
    def is_broken(self) -> bool:
        return self.result.verdict.outcome is Outcome.BROKEN


@dataclass(frozen=True, slots=True)
class ScenarioChange:
    scenario: ScenarioInfo
    before: Side | None
    after: Side | None
    change: Change
    why: str = ""
    edit: Edit | None = None

    @property
    def direction(self) -> Change | None:
        """Which way its score went, whatever the cause."""
        found = self.before and self.after and _direction(self.before, self.after)
        return found[0] if found else None

    @property
    def is_news(self) -> bool:
        """Whether a reader wants to see what was said in each run."""
        if not (self.before and self.after):
            return False
        is_told = self.change in (Change.WORSE, Change.BETTER, Change.EDITED)
        return is_told or self.before.result.verdict.outcome is not self.after.result.verdict.outcome


@dataclass(frozen=True, slots=True)
class Difference:
    thing: str
    """Such as "model" or "prompt". One thing can show in several facts."""
    fact: str
    before: str
    after: str


@dataclass(frozen=True)
class Comparison:
    before: Run
    after: Run
    changes: list[ScenarioChange]

    @cached_property
    def by_chance(self) -> bool:
        """Whether a difference could be luck."""
        return any(side.by_chance for each in self.changes for side in (each.before, each.after) if side)

    @property
    def pass_k(self) -> tuple[int, dict[int, tuple[float, float]]]:
        """How many scenarios have trials in both runs, and for each k their mean in A and in B."""
        old, new = repeated(self.before.scenarios), repeated(self.after.scenarios)
        both = [key for key in old if key in new]
        before, after = (mean_pass_k([tallies[key] for key in both]) for tallies in (old, new))
        return len(both), {k: (before[k], after[k]) for k in before if k in after}

    @property
    def differences(self) -> list[Difference]:
        before, after = ({"profile": run.profile, **run.tested} for run in (self.before, self.after))
        # A run that checked another's conversations again has learnt nothing from the target.
        is_recheck = source_of(self.before) or source_of(self.after)
        facts = [
            Difference(_THINGS.get(first, first), fact, before.get(fact, "none"), after.get(fact, "none"))
            for fact in before | after
            if not is_recheck or (fact in before and fact in after)
            if before.get(fact) != after.get(fact) and (first := fact.partition(".")[0]) not in _INCIDENTAL
        ]
        # One row speaks for its outline.
        edits = {
            (each.scenario.file, each.scenario.name): each.edit
            for each in reversed(self.changes)
            if each.edit
        }
        return facts + [
            Difference("scenarios", f'steps of "{name}"', *("; ".join(steps) or "none" for steps in edit))
            for (_, name), edit in reversed(edits.items())
        ]

    @property
    def unsettled(self) -> tuple[list[str], int]:
        """The places of the scenarios that now fail, and how many trials would tell whether by chance."""
        failing = [
            each for each in self.changes if each.change is Change.NOW_FAILS and not each.scenario.is_recorded
        ]
        places = dict.fromkeys(each.scenario.location for each in failing)
        size = sum(each.scenario.location in places for each in self.changes)  # a sheet's rows share a place
        rates = {_rates_to_tell(each.before, each.after) for each in failing if each.before and each.after}
        return list(places), max(
            (significance.trials_to_tell(*each, scenarios=size) for each in rates), default=0
        )

    @property
    def gaps(self) -> list[str]:
        """Why each no regression would not mean that there is none."""
        gaps = []
        if all(each.change is Change.NOT_COMPARED for each in self.changes):
            gaps.append("No scenario was executed in both runs, so nothing was compared.")
        not_run = any(result.verdict.outcome is Outcome.NOT_RUN for result in self.after.scenarios)
        if not_run or len(self.after.scenarios) < self.after.planned:
            gaps.append("Run B stopped before its last scenario.")
        if broken := sum(each.after.is_broken for each in self.changes if each.after):
            gaps.append(f"{count(broken, 'scenario')} broke in run B, which may hide a regression.")
        if edited := sum(each.direction is Change.WORSE for each in self.changes if each.edit):
            gaps.append(
                f"{count(edited, 'edited scenario')} did worse, because of the edit or of the target."
            )
        return gaps

    @property
    def warnings(self) -> list[str]:
        warnings = self.gaps
        if len(things := list(dict.fromkeys(each.thing for each in self.differences))) > 1:
            warnings.append(f"More than one thing differs ({join(things)}), so any of them may be the cause.")
        for name, run in (("A", self.before), ("B", self.after)):
            if "yes" in (run.tested.get("suite.dirty"), run.tested.get("target.dirty")):
                warnings.append(f"Run {name} had uncommitted changes, which its commit does not cover.")
        if "replay" in (self.before.model_mode, self.after.model_mode):
            warnings.append(
                "Trials of a replayed run repeat one recording: they are not independent evidence."
            )
        return warnings

    @property
    def exit_code(self) -> int:
        if any(each.change is Change.WORSE for each in self.changes):
            return 1
        return 2 if self.gaps else 0


def compare(before: Run, after: Run) -> Comparison:
    edits = Edits(before, after)
    old, new = {edits.new_ids.get(key, key): side for key, side in _sides(before).items()}, _sides(after)
    every = (result.scenario for result in (*before.scenarios, *after.scenarios))
    scenarios = {edits.new_ids.get(each.id, each.id): each for each in every}
    changes, pairs = [], []
    for a, b in ((old[key], new[key]) for key in scenarios if key in old and key in new):
        if edit := edits.of(a.result.scenario, b.result.scenario):
            why = "The scenario changed between the runs."
            changes.append(ScenarioChange(b.result.scenario, a, b, Change.EDITED, why, edit))
        else:
            pairs.append((a, b))
    changes += _by_statistics([(a, b) for a, b in pairs if a.by_chance and b.by_chance])
    why = "Only one of the runs sampled a live model."
    changes += [_change(a, b, Change.CANNOT_TELL, why) for a, b in pairs if a.by_chance != b.by_chance]
    changes += [_by_outcome(a, b) for a, b in pairs if not (a.by_chance or b.by_chance)]
    for key, scenario in scenarios.items():
        if absent := [name for name, sides in (("A", old), ("B", new)) if key not in sides]:
            why = f"Not executed in {join(absent, 'or')}."
            changes.append(ScenarioChange(scenario, old.get(key), new.get(key), Change.NOT_COMPARED, why))
    changes.sort(key=lambda each: (each.scenario.file, each.scenario.line))
    changes.sort(key=lambda each: (list(Change).index(each.change), not each.is_news))
    return Comparison(before, after, changes)


def _sides(run: Run) -> dict[str, Side]:
    executed = (
        each for each in run.scenarios if each.verdict.outcome not in (Outcome.SKIPPED, Outcome.NOT_RUN)
    )
    return {result.scenario.id: _side(result, run) for result in executed}


def _side(result: ScenarioResult, run: Run) -> Side:
    """Scored by attempts, not the verdict: a known failure that now passes fails its run, but is better."""
    outcomes = [attempt.outcome for attempt in result.attempts] or [result.verdict.outcome]
    tally = result.verdict.tally
    score = (
        Score(tally.passed, tally.trials) if tally else Score(outcomes.count(Outcome.PASSED), len(outcomes))
    )
    may_stop = "trials" not in run.tested and any(
        tag.startswith(_STOPPING_TAGS) for tag in result.scenario.tags
    )
    by_chance = bool(tally) if result.scenario.is_recorded else run.model_mode not in _WITHOUT_CHANCE
    return Side(result, score, min(outcomes.count(Outcome.BROKEN), score.failed), may_stop, by_chance)


def _change(a: Side, b: Side, change: Change, why: str = "") -> ScenarioChange:
    return ScenarioChange(b.result.scenario, a, b, change, why)


def _direction(a: Side, b: Side) -> tuple[Change, Score, Score] | None:
    """The change that holds whether broken trials count as passed or failed, with the closest scores."""
    if b.at_best.rate < a.score.rate:
        return Change.WORSE, a.score, b.at_best
    if b.score.rate > a.at_best.rate:
        return Change.BETTER, a.at_best, b.score
    return None


def _by_outcome(a: Side, b: Side) -> ScenarioChange:
    if direction := _direction(a, b):
        return _change(a, b, direction[0])
    if a.broken or b.broken:
        return _change(a, b, Change.CANNOT_TELL, _about_broken(a, b))
    return _change(a, b, Change.SAME)


def _by_statistics(pairs: list[tuple[Side, Side]]) -> Iterator[ScenarioChange]:
    # A scenario with too few trials ever to raise an alarm need not make the others' test stricter.
    tested = [index for index, pair in enumerate(pairs) if _could_tell(*pair)]
    adjusted = dict(
        zip(tested, significance.holm([_p_value(*pairs[index]) for index in tested]), strict=True)
    )
    for index, (a, b) in enumerate(pairs):
        p_value = adjusted.get(index, 1.0)
        if p_value <= RISK and (direction := _direction(a, b)):
            yield _change(a, b, direction[0], f"p = {p_value:.2g}")
        elif a.is_broken or b.is_broken:
            yield _change(a, b, Change.CANNOT_TELL, _about_broken(a, b))
        else:
            flip = _flip(a, b)
            figures = "" if _is_single(a, b) else f"p = {p_value:.2g}; {_advice(a, b, len(pairs))}"
            if flip:
                yield _change(a, b, flip, f"May be chance: {figures}" if figures else "May be chance.")
            else:
                yield _change(a, b, Change.CANNOT_TELL, figures or "The same result, in one trial each.")


def _flip(a: Side, b: Side) -> Change | None:
    if _direction(a, b) is None or a.passes == b.passes:
        return None
    return Change.NOW_PASSES if b.passes else Change.NOW_FAILS


def _is_single(a: Side, b: Side) -> bool:
    return a.score.trials == b.score.trials == 1


def _could_tell(a: Side, b: Side) -> bool:
    if a.may_have_stopped_early or b.may_have_stopped_early:
        return True
    return significance.fisher(Score(a.score.trials, a.score.trials), Score(0, b.score.trials)) <= RISK


def _p_value(a: Side, b: Side) -> float:
    direction = _direction(a, b)
    if direction is None:
        return 1.0
    stopped = a.may_have_stopped_early or b.may_have_stopped_early
    return (significance.whenever_stopped if stopped else significance.fisher)(*direction[1:])


def _rates_to_tell(a: Side, b: Side) -> tuple[float, float]:
    if _is_single(a, b):
        return _WORTH_FINDING
    rate, other = a.score.rate, b.score.rate
    if abs(rate - other) < SMALLEST_CHANGE:
        other = rate - SMALLEST_CHANGE if rate >= SMALLEST_CHANGE else rate + SMALLEST_CHANGE
    return rate, other


def _advice(a: Side, b: Side, scenarios: int) -> str:
    rate, other = _rates_to_tell(a, b)
    trials = significance.trials_to_tell(rate, other, scenarios=scenarios)
    return f"about {trials} trials a run would tell {rate:.0%} from {other:.0%}"


def _about_broken(a: Side, b: Side) -> str:
    return f"Broken in {join(name for name, side in (('A', a), ('B', b)) if side.broken or side.is_broken)}."
