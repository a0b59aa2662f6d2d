"""The waits that rate limits cause: for a profile's own `requests_per_minute`, and after a 429."""

import struct
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import IO

import httpx

from hubspec.net.deadlines import Deadline
from hubspec.processes.files import taking_turns_at
from hubspec.text.wording import duration

_SHORTEST_PAUSE = 0.1
"""After a 429. It doubles with each further one, so that a server that asks for no wait is not flooded."""
_TABLES = ("target", "judge", "simulated_user")
_TIMES = struct.Struct(f"{len(_TABLES)}d")

_threads = threading.Lock()
_bookings: IO[bytes] | None = None


@dataclass
class _OfOneWorker:
    """A worker runs one scenario at a time."""

    notes: deque[str] = field(default_factory=lambda: deque(maxlen=100))
    held: float = 0
    """The seconds that it has waited for our own limits."""
    target_limits: dict[float | None, "RateLimit"] = field(default_factory=dict)


_OF_THE_PROCESS = _OfOneWorker()
_worker = ContextVar("waits", default=_OF_THE_PROCESS)


def begin_worker() -> None:
    """For a worker that shares its process with others. Threads that it starts must copy its context."""
    _worker.set(_OfOneWorker())


def waiting_out_429(
    send: Callable[[], httpx.Response], source: str, deadline: Deadline, patience: float
) -> httpx.Response:
    """Sends again after each 429 that says how long to wait, as far as the deadline and `patience` allow."""
    least = _SHORTEST_PAUSE
    while (response := send()).status_code == 429:
        asked = retry_after(response.headers.get("retry-after", ""))
        if asked is None or (pause := max(asked, least)) >= min(patience, deadline.at - time.monotonic()):
            break
        response.close()
        note_429(source, pause)
        deadline.socket = None
        deadline.hung_up.wait(pause)
        patience, least = patience - pause, least * 2
    return response


def note_429(source: str, seconds: float) -> None:
    """For the transcript of the scenario that is running."""
    _worker.get().notes.append(
        f"{source} answered HTTP 429 (too many requests), "
        f"so hubspec waited {duration(round(seconds, 1))} to send the request again."
    )


def take_notes() -> list[str]:
    notes = _worker.get().notes
    return [notes.popleft() for _ in range(len(notes))]


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date. None if it is neither."""
    try:
        if header.replace(".", "", 1).isdecimal():
            return float(header)
        date = parsedate_to_datetime(header)
        return max(0, date.timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


class RateLimit:
    """Spaces requests evenly, over this process and its worker processes.

    A judge's requests each `wait`. A target's never do, as that would count against the target's time.
    There, my action does the waiting with `prepay`, and further requests put off the next action.
    """

    def __init__(self, table: str, per_minute: float | None) -> None:
        self._place, self._spacing = _TABLES.index(table), 60 / per_minute if per_minute else 0
        self._is_prepaid = False

    def wait(self) -> None:
        if seconds := self._book():
            _worker.get().held += seconds
            time.sleep(seconds)

    def prepay(self) -> None:
        self.wait()
        self._is_prepaid = True

    def count(self) -> None:
        if not self._is_prepaid:
            self._book()
        self._is_prepaid = False

    def _book(self) -> float:
        """Takes the next free moment, and returns the seconds until then."""
        if not self._spacing:
            return 0
        with _locked_bookings() as file:
            free, now = list(_TIMES.unpack(file.read().ljust(_TIMES.size, b"\0"))), time.monotonic()
            mine = max(now, free[self._place])
            free[self._place] = mine + self._spacing
            file.seek(0)
            file.write(_TIMES.pack(*free))
        return mine - now


def target_limit(per_minute: float | None) -> RateLimit:
    """The scene and the driver's client must have the same one."""
    return _worker.get().target_limits.setdefault(per_minute, RateLimit("target", per_minute))


def clock() -> float:
    """A monotonic clock that leaves out the waits for our own limits."""
    return time.monotonic() - _worker.get().held


def bookings() -> IO[bytes]:
    """For each table, when its next request may go. A file, whose lock ends with a worker that dies."""
    global _bookings
    _bookings = _bookings or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    return _bookings


def share_bookings(of_the_run: IO[bytes] | None) -> None:
    global _bookings
    _bookings = of_the_run


@contextmanager
def _locked_bookings() -> Iterator[IO[bytes]]:
    with _threads, taking_turns_at(file := bookings()):
        file.seek(0)
        yield file
