"""`@always`: how each rule fared over the conversations of a run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from hubspec.results import Attempt, Outcome, ScenarioInfo, Shard, Verdict
from hubspec.runner.cases import Case
from hubspec.text.wording import count, quoted, shorten

_NAMED = 3


def in_shard(rule: ScenarioInfo, shard: Shard | None) -> ScenarioInfo:
    """Every shard applies the rules, and tells of its own conversations."""
    if shard is None:
        return rule
    cells = {"shard": f"{shard.index}/{shard.of}"}
    return replace(rule, id=f"{rule.id}[{cells['shard']}]", part_of=rule.id, row=cells)


class RuleCounts:
    def __init__(self, rules: list[Case]) -> None:
        self._rules = rules
        self._held = Counter[str]()
        self._tested = Counter[tuple[str, int]]()
        self._not_held: dict[tuple[str, Outcome], list[str]] = {}

    def add(self, scenario: ScenarioInfo, attempt: Attempt) -> None:
        for rule, steps in attempt.rules.items():
            self._tested.update((rule, place) for place, each in enumerate(steps) if each is Outcome.PASSED)
            if worst := next((each for each in (Outcome.FAILED, Outcome.BROKEN) if each in steps), None):
                self._not_held.setdefault((rule, worst), []).append(scenario.title)
            elif Outcome.PASSED in steps:
                self._held[rule] += 1

    def verdicts(self) -> Iterator[tuple[Case, Verdict]]:
        return ((rule, self._verdict(rule)) for rule in self._rules)

    def _verdict(self, rule: Case) -> Verdict:
        key = rule.info.id
        held = f"It held in {count(self._held[key], 'conversation')}"
        for outcome, what in ((Outcome.FAILED, "was broken in"), (Outcome.BROKEN, "could not be decided in")):
            if names := self._not_held.get((key, outcome)):
                some = quoted(shorten(each, 80) for each in list(dict.fromkeys(names))[:_NAMED])
                return Verdict(outcome, f"{held}, and {what} {len(names)}, such as {some}.")
        if not self._held[key]:
            return Verdict(Outcome.SKIPPED, "No conversation put this rule to the test.")
        if idle := [step.text for place, step in enumerate(rule.steps) if not self._tested[key, place]]:
            return Verdict(Outcome.SKIPPED, f"{held}, but none put this step to the test: {shorten(idle[0])}")
        return Verdict(Outcome.PASSED, f"{held}.")
