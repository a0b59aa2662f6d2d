"""Which scenario is likely to catch which fault. A guess decides only what runs first, never a verdict."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from hubspec.mutate.faults import Fault
from hubspec.results import ScenarioInfo, ScenarioResult

GUESSES = 3
"""For each fault, and for each scenario."""
STEM = 5

_TELLING_WORDS = {
    "tool-dump": "free of tool output",
    "grounding-spam": "free of grounding spam",
    "rambling": "characters words long",
    "prose-plan": "plan has least tasks",
    "single-task": "plan has least tasks",
    "ownerless-tasks": "owner belongs owns",
    "no-dependencies": "depends",
    "never-agrees": "agreement",
    "invented-path": "mentions only exist",
    "claim-without-file": "file change proposed exists",
    "blocked-task": "completed",
    "off-topic": "contains",
}
"""For a fault of the model, the words of the checks that see it."""


class Guesses:
    def __init__(self, faults: Sequence[Fault], results: Sequence[ScenarioResult]) -> None:
        self._faults, self._scenarios = faults, [result.scenario for result in results]
        self._words = {result.scenario.id: _words_of(result) for result in results}
        spread = Counter(word for words in self._words.values() for word in words)
        self._rarity = {word: math.log(1 + len(results) / number) for word, number in spread.items()}
        self._clues = {
            fault: _stems(_TELLING_WORDS.get(fault.name) or f"{fault.name} {fault.description}")
            for fault in faults
        }

    def _likelihood(self, fault: Fault, scenario: ScenarioInfo) -> float:
        """The share of the fault's words that the scenario has, with rare words counting for more."""
        clues = self._clues[fault]
        shared = sum(self._rarity[word] for word in clues & self._words[scenario.id])
        return shared / max(len(clues), 1)

    def for_fault(self, fault: Fault) -> list[ScenarioInfo]:
        ranked = sorted(self._scenarios, key=lambda scenario: -self._likelihood(fault, scenario))
        return [each for each in ranked if fault.name in each.tags][:GUESSES] or ranked[:GUESSES]

    def for_scenario(self, scenario: ScenarioInfo) -> list[Fault]:
        telling = [fault for fault in self._faults if not fault.silence]
        ranked = sorted(telling, key=lambda fault: -self._likelihood(fault, scenario))
        return [each for each in ranked if each.name in scenario.tags] or ranked[:GUESSES]


def _words_of(result: ScenarioResult) -> set[str]:
    """Without quoted text, which is about the example and not about the check."""
    steps = (re.sub(r'"[^"]*"', "", step.text) for step in result.attempts[0].steps)
    return _stems(" ".join([result.scenario.name, result.scenario.rule, *steps]))


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in re.findall(r"[^\W\d]{4,}", text.lower())}
