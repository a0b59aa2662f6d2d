"""Tell which scenario a call belongs to, by the markers in its prompt."""

import re
import threading
from collections import deque
from collections.abc import Iterable

from hubspec.standin.scenario_calls import ScenarioCalls

_REMEMBERED = 256
"""Markers of ended scenarios. A call comes late by a scenario or two, not by dozens."""


class CallRouter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: list[ScenarioCalls] = []
        self._old_markers: deque[str] = deque(maxlen=_REMEMBERED)

    def add(self, scenario: ScenarioCalls) -> None:
        with self._lock:
            self._retire()
            self._open.append(scenario)

    def owner(self, prompt: str) -> ScenarioCalls | None:
        """The scenario that the prompt names; nobody if it names only ended ones; or else the newest."""
        with self._lock:
            self._retire()
            named = next(
                (scenario for scenario in reversed(self._open) if _names(prompt, scenario.markers)), None
            )
            if named or not self._open or _names(prompt, self._old_markers):
                return named
            return self._open[-1]

    def end_all(self) -> None:
        with self._lock:
            for scenario in self._open:
                scenario.end(save=False)

    def _retire(self) -> None:
        for scenario in [scenario for scenario in self._open if scenario.ended.done()]:
            self._open.remove(scenario)
            self._old_markers.extend(scenario.markers)


def _names(prompt: str, markers: Iterable[str]) -> bool:
    """Whole markers only: "user-1" is not in "user-12"."""
    return any(
        marker in prompt and re.search(rf"(?<!\w){re.escape(marker)}(?!\w)", prompt) for marker in markers
    )
