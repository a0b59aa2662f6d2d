"""Ctrl-C, SIGTERM and SIGHUP. They cut a step short, but never a clean-up or the writing of a report."""

from collections.abc import Iterator
from contextlib import contextmanager

from hubspec.processes.signals import CTRL_C, HANG_UP, KILL, Signal, on_stop


class Interrupted(KeyboardInterrupt):
    pass


class Signals:
    """Takes over the signals that stop a run, inside a `with`."""

    def __init__(self, *, escalates: bool = True) -> None:
        self.received = 0
        self.first = CTRL_C
        self._escalates = escalates
        """A worker may get one Ctrl-C twice, from the terminal and from its parent, so it counts only one."""
        self._cut_at = 0
        """How many signals it takes to interrupt the code that is running; 0 if none may."""
        self._passed_on = 0

    def __enter__(self) -> "Signals":
        self._handling = on_stop(self._handle)
        self._handling.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._handling.__exit__(None, None, None)

    @property
    def reason(self) -> str:
        return f"The run was interrupted by {self.first.name}." if self.received else ""

    def take_for_workers(self) -> int | None:
        """What to send to workers, once for each new signal: the first lets them clean up, the next kills."""
        if self.received == self._passed_on:
            return None
        self._passed_on = self.received
        return self.first if self.received == 1 else KILL

    @contextmanager
    def interruptible(self, *, cleaning_up: bool = False) -> Iterator[None]:
        """Inside, a signal raises `Interrupted`. A clean-up gives way only to a second signal."""
        outer = self._cut_at
        try:
            self._cut_at = 2 if cleaning_up else 1
            if self.received and not cleaning_up:
                raise Interrupted(self.reason)
            yield
        finally:
            self._cut_at = outer

    def _handle(self, number: Signal) -> None:
        # A terminal that closes may send SIGHUP twice, which is no request to skip the clean-up.
        if self.received and (number == HANG_UP or not self._escalates):
            return
        self.received += 1
        if self.received == 1:
            self.first = number
        if 0 < self._cut_at <= self.received:
            raise Interrupted(self.reason)
