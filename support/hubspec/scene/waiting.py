"""How long a step waits, and when the target counts as settled."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from hubspec.conversation.waiting import wait_for
from hubspec.errors import Failed
from hubspec.text.wording import duration, join

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene

T = TypeVar("T")


class Waiting:
    def __init__(self, scene: "Scene") -> None:
        self.within: float | None = None
        """The current step's own time limit, if it has one."""
        self._scene = scene
        self._started = 0.0
        self._settled_at = -1

    @contextmanager
    def at_most(self, seconds: float | None) -> Iterator[None]:
        """All waits inside share this limit, in place of the profile's."""
        outer = self.within, self._started
        if seconds is not None:
            self.within, self._started = seconds, time.monotonic()
        try:
            yield
        finally:
            self.within, self._started = outer

    def until(
        self,
        look: Callable[[], T | None],
        *,
        seconds: float,
        otherwise: Callable[[], str],
        stuck: Callable[[], str | None] = lambda: None,
    ) -> T:
        """What `look` finds, as soon as it does.

        `otherwise` says what did not happen. `stuck` gives a reason why it never will, or None;
        it is believed only once the target has settled.
        """

        def attempt() -> T | None:
            if found := look():
                return found
            if self._scene.take:
                self._scene.take.raise_problems()
            if stuck() and self.is_settled() and not (found := look()) and (reason := stuck()):
                raise Failed(f"{otherwise()}: {reason}.")
            return found

        found = wait_for(attempt, self._remaining(seconds), self._scene.pulse)
        if not found:
            self._scene.session.refresh()  # a polled target's last reading may be an old one
            found = look()
        if not found:
            raise Failed(f"{otherwise()} within {duration(self.within or seconds)}.")
        return found

    def settle(self, enough: Callable[[], bool] = lambda: False) -> None:
        """Wait until nobody is thinking and one quiet window has passed, or until `enough`."""
        scene, timeouts = self._scene, self._scene.profile.timeouts
        limit = timeouts.collaboration if scene.team.has_job else timeouts.reply

        def done() -> bool:
            return self.is_settled() or enough()

        if wait_for(done, self._remaining(limit), scene.pulse):
            return
        # The quiet window is ours, so it does not count against the target's time.
        beats = scene.pulse.beats
        if (
            self._is_idle()
            and wait_for(self.is_settled, timeouts.quiet, scene.pulse)
            and beats == scene.pulse.beats
        ):
            return
        who = join(self._busy()) or "The target"
        raise Failed(f"{who} had not finished after {duration(self.within or limit)}.")

    def is_settled(self) -> bool:
        scene = self._scene
        if not self._is_idle():
            return False
        if not scene.session.speaks_unasked:
            return True
        beats = scene.pulse.beats
        if beats != self._settled_at and scene.pulse.quiet_for >= scene.profile.timeouts.quiet:
            scene.session.refresh()
            self._settled_at = beats
        return scene.pulse.beats == self._settled_at

    def _is_idle(self) -> bool:
        scene = self._scene
        scene.read()
        return not self._busy() and not (scene.take and scene.take.in_flight)

    def _busy(self) -> list[str]:
        """An agent whose model was told never to answer has said all that it will."""
        busy, take = dict.fromkeys(self._scene.session.busy()), self._scene.take
        return [agent for agent in busy if not (take and agent in take.left_hanging)]

    def _remaining(self, default: float) -> float:
        return default if self.within is None else self._started + self.within - time.monotonic()
