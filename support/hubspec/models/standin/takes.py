"""Tell which scenario a call belongs to, by the markers in its prompt."""

import re
import threading
from collections import deque
from collections.abc import Iterable

from hubspec.models.standin.take import Take

_REMEMBERED = 256
"""Markers of ended takes. A call comes late by a scenario or two, not by dozens."""


class Takes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: list[Take] = []
        self._old_markers: deque[str] = deque(maxlen=_REMEMBERED)

    def add(self, take: Take) -> None:
        with self._lock:
            self._retire()
            self._open.append(take)

    def owner(self, prompt: str) -> Take | None:
        """The take that the prompt names; nobody if it names only ended ones; or else the newest."""
        with self._lock:
            self._retire()
            named = next((take for take in reversed(self._open) if _names(prompt, take.markers)), None)
            if named or not self._open or _names(prompt, self._old_markers):
                return named
            return self._open[-1]

    def end_all(self) -> None:
        with self._lock:
            for take in self._open:
                take.end(save=False)

    def _retire(self) -> None:
        for take in [take for take in self._open if take.ended.done()]:
            self._open.remove(take)
            self._old_markers.extend(take.markers)


def _names(prompt: str, markers: Iterable[str]) -> bool:
    """Whole markers only: "user-1" is not in "user-12"."""
    return any(
        marker in prompt and re.search(rf"(?<!\w){re.escape(marker)}(?!\w)", prompt) for marker in markers
    )
