"""How long a step waits, and when the target counts as settled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hubspec.checks.queries import Condition
from hubspec.conversation.pulse import wait_for
from hubspec.errors import NothingToCheck
from hubspec.net.rate_limits import clock
from hubspec.scene.target import Target
from hubspec.text.wording import duration, join


class Waiting:
    def __init__(self, target: Target) -> None:
        self.within: float | None = None
        """The current step's own time limit, if it has one."""
        self.patience = target.profile.timeouts.reply
        """How long the target may take to settle. A team gets longer."""
        self._target, self._pulse, self._quiet = target, target.pulse, target.profile.timeouts.quiet
        self._started = 0.0
        self._settled_at = -1

    @contextmanager
    def at_most(self, seconds: float | None) -> Iterator[None]:
        """All waits inside share this limit, in place of the profile's."""
        outer = self.within, self._started
        if seconds is not None:
            self.within, self._started = seconds, clock()
        try:
            yield
        finally:
            self.within, self._started = outer

    def expect(
        self, found: Condition, seconds: float, at_rest: Callable[[], str | None] = lambda: None
    ) -> str | None:
        """Wait until something is found. On giving up, return the end of a sentence: " within 10 s".

        `at_rest` returns None while it may still be found, and otherwise the reason why not, which may be
        empty. The wait ends for that reason only once the target has settled.
        """
        ending = None

        def is_over() -> bool:
            nonlocal ending
            self._target.read()
            if found():
                return True
            self._target.raise_model_problems()
            # Settling reads the target again, so both questions are asked again after it.
            if at_rest() is not None and self.is_settled() and not found():
                reason = at_rest()
                ending = reason and f": {reason}"
            return ending is not None

        if wait_for(is_over, self._remaining(seconds), self._pulse):
            return ending
        self._target.session.refresh()  # a polled target's last reading may be an old one
        return None if found() else f" within {duration(self.within or seconds)}"

    def settle(self, enough: Condition = lambda: False) -> None:
        """Wait until nobody is thinking and one quiet window has passed, or until `enough`."""
        if wait_for(lambda: self.is_settled() or enough(), self._remaining(self.patience), self._pulse):
            return
        # The quiet window is ours, so it does not count against the target's time.
        beats = self._pulse.beats
        if (
            self._is_idle()
            and wait_for(self.is_settled, self._quiet, self._pulse)
            and beats == self._pulse.beats
        ):
            return
        who = join(self.busy()) or "The target"
        raise NothingToCheck(f"{who} had not finished after {duration(self.within or self.patience)}.")

    def is_settled(self) -> bool:
        if not self._is_idle():
            return False
        if not self._target.session.speaks_unasked:
            return True
        beats = self._pulse.beats
        if beats != self._settled_at and self._pulse.quiet_for >= self._quiet:
            self._target.session.refresh()
            self._settled_at = beats
        return self._pulse.beats == self._settled_at

    def _is_idle(self) -> bool:
        self._target.read()
        return not self.busy() and not (self._target.model and self._target.model.in_flight)

    def busy(self) -> list[str]:
        """An agent whose model was told never to answer has said all that it will."""
        busy, model = dict.fromkeys(self._target.session.busy()), self._target.model
        hanging = model.left_hanging if model else set()
        if hanging and self._target.session.answers_as_one:
            return []
        return [agent for agent in busy if agent not in hanging]

    def _remaining(self, default: float) -> float:
        return default if self.within is None else self._started + self.within - clock()
