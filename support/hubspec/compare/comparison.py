"""Two runs, scenario by scenario: better, worse or cannot tell, and how their saved artifacts differ."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.results import Outcome, Run, ScenarioInfo, ScenarioResult, differences
from hubspec.results.chances import mean_pass_k, repeated
from hubspec.results.differences import Score
from hubspec.results.stopping import RISK, fixed_interval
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
_MOST_LINES_COMPARED = 5000
"""Beyond this, difflib can take minutes."""
_MOST_LINES_SHOWN = 200


class Change(StrEnum):
    """In the order of showing."""

    WORSE = "worse"
    BETTER = "better"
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
    def is_broken(self) -> bool:
        return self.result.verdict.outcome is Outcome.BROKEN


@dataclass(frozen=True, slots=True)
class ScenarioChange:
    scenario: ScenarioInfo
    before: Side | None
    after: Side | None
    change: Change
    why: str = ""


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
        return [
            Difference(_THINGS.get(first, first), fact, before.get(fact, "none"), after.get(fact, "none"))
            for fact in before | after
            if before.get(fact) != after.get(fact) and (first := fact.partition(".")[0]) not in _INCIDENTAL
        ]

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
    old, new = _sides(before), _sides(after)
    scenarios = {result.scenario.id: result.scenario for result in (*before.scenarios, *after.scenarios)}
    pairs = [(old[key], new[key]) for key in scenarios if key in old and key in new]
    changes = list(_by_statistics([(a, b) for a, b in pairs if a.by_chance and b.by_chance]))
    why = "Only one of the runs sampled a live model."
    changes += [_change(a, b, Change.CANNOT_TELL, why) for a, b in pairs if a.by_chance != b.by_chance]
    changes += [_by_outcome(a, b) for a, b in pairs if not (a.by_chance or b.by_chance)]
    for key, scenario in scenarios.items():
        if absent := [name for name, sides in (("A", old), ("B", new)) if key not in sides]:
            why = f"Not executed in {join(absent, 'or')}."
            changes.append(ScenarioChange(scenario, old.get(key), new.get(key), Change.NOT_COMPARED, why))
    changes.sort(key=lambda each: (list(Change).index(each.change), each.scenario.file, each.scenario.line))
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
    adjusted = dict(zip(tested, differences.holm([_p_value(*pairs[index]) for index in tested]), strict=True))
    for index, (a, b) in enumerate(pairs):
        p_value = adjusted.get(index, 1.0)
        if p_value <= RISK and (direction := _direction(a, b)):
            yield _change(a, b, direction[0], f"p = {p_value:.2g}")
        elif a.is_broken or b.is_broken:
            yield _change(a, b, Change.CANNOT_TELL, _about_broken(a, b))
        else:
            yield _change(a, b, Change.CANNOT_TELL, f"p = {p_value:.2g}; {_advice(a, b, len(pairs))}")


def _could_tell(a: Side, b: Side) -> bool:
    if a.may_have_stopped_early or b.may_have_stopped_early:
        return True
    return differences.fisher(Score(a.score.trials, a.score.trials), Score(0, b.score.trials)) <= RISK


def _p_value(a: Side, b: Side) -> float:
    direction = _direction(a, b)
    if direction is None:
        return 1.0
    stopped = a.may_have_stopped_early or b.may_have_stopped_early
    return (differences.whenever_stopped if stopped else differences.fisher)(*direction[1:])


def _advice(a: Side, b: Side, scenarios: int) -> str:
    rate, other = a.score.rate, b.score.rate
    if abs(rate - other) < SMALLEST_CHANGE:
        other = rate - SMALLEST_CHANGE if rate >= SMALLEST_CHANGE else rate + SMALLEST_CHANGE
    trials = differences.trials_to_tell(rate, other, scenarios=scenarios)
    return f"about {trials} trials a run would tell {rate:.0%} from {other:.0%}"


def _about_broken(a: Side, b: Side) -> str:
    return f"Broken in {join(name for name, side in (('A', a), ('B', b)) if side.broken or side.is_broken)}."


@dataclass(frozen=True, slots=True)
class ArtifactChange:
    scenario: ScenarioInfo
    name: str
    lines: list[str]
    """A unified diff without its header, or one sentence."""

    @property
    def title(self) -> str:
        return f'"{self.name}" of {self.scenario.title or self.scenario.location}'


def artifact_changes(comparison: Comparison, before: Path, after: Path) -> Iterator[ArtifactChange]:
    for each in comparison.changes:
        if each.before and each.after:
            old, new = each.before.result.artifacts, each.after.result.artifacts
            for name in old | new:
                if name not in old or name not in new:
                    lines = [f"Saved only in {'A' if name in old else 'B'}."]
                else:
                    lines = _diff(_lines(before, old[name]), _lines(after, new[name]))
                if lines:
                    yield ArtifactChange(each.scenario, name, lines)


def _lines(folder: Path, name: str) -> list[str]:
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise BadInput(f"{path} leads outside the folder of its run.")
    try:
        return path.read_text(encoding="utf-8", errors="replace").split("\n")
    except OSError as error:
        raise BadInput(f"Cannot read the artifact {path}: {error.strerror}.") from None


def _diff(old: list[str], new: list[str]) -> list[str]:
    if old != new and max(len(old), len(new)) > _MOST_LINES_COMPARED:
        return [f"They differ, but are too long to show how: {len(old)} and {len(new)} lines."]
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[2:]
    hidden = len(lines) - _MOST_LINES_SHOWN
    return lines if hidden <= 0 else [*lines[:_MOST_LINES_SHOWN], f"... and {count(hidden, 'more line')}."]
