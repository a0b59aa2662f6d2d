"""Waiting, written once: look, and look again as soon as something may have changed."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

BEFORE_SLEEP: ContextVar[Callable[[], None]] = ContextVar("before sleep", default=lambda: None)
"""It may raise, to end a wait in a thread, which no signal reaches."""


class Pulse:
    """Beats whenever a target shows activity, and so wakes whoever waits on it."""

    def __init__(self, poll: float = 0.1) -> None:
        self.poll = poll
        """The longest sleep between two looks, in case a beat is lost."""
        self.beats = 0
        self._last = time.monotonic()
        self._changed = threading.Condition()

    def beat(self) -> None:
        with self._changed:
            self.beats += 1
            self._last = time.monotonic()
            self._changed.notify_all()

    @property
    def quiet_for(self) -> float:
        return time.monotonic() - self._last

    def sleep(self, seconds: float, *, seen: int) -> None:
        """Sleep, unless or until there are more beats than `seen`."""
        with self._changed:
            self._changed.wait_for(lambda: self.beats > seen, min(seconds, self.poll))


def wait_for(look: Callable[[], T | None], seconds: float, pulse: Pulse) -> T | None:
    """The first thing that `look` finds, or None once time is up.

    `look` ends a hopeless wait by raising. It gets one last look after the deadline.
    """
    deadline = time.monotonic() + seconds
    while True:
        seen, remaining = pulse.beats, deadline - time.monotonic()
        if found := look():
            return found
        if remaining <= 0:
            return None
        BEFORE_SLEEP.get()()
        pulse.sleep(deadline - time.monotonic(), seen=seen)
