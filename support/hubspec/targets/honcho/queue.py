"""When Honcho has finished with what was written.

Its queue reads as empty until a moment after a post has been accepted. So a post that must queue work is
followed until the total has risen by that much, and one that should queue none is watched for a quiet
window in case it does. Copying facts into a scope is not counted in the queue at all.
Twice a day Honcho deletes the finished items, and the total falls.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from hubspec.conversation.pulse import Pulse, wait_for
from hubspec.errors import Broken
from hubspec.profiles import Timeouts
from hubspec.targets.honcho.api import Api
from hubspec.text.wording import count, duration

POLL_SECONDS = 0.03

CURE = (
    "Check that Honcho's deriver is running, with DERIVER_FLUSH_ENABLED=true. "
    "If it is only slow, raise timeouts.memory in the profile."
)


class Queue:
    def __init__(self, api: Api, timeouts: Timeouts) -> None:
        self._api, self._timeouts = api, timeouts
        self._total = self._finished = 0
        """At the last reading."""
        self._due = 0
        """What the total must reach."""
        self._posted_at = self._quiet_until = 0.0
        self._copying: set[str] = set()
        self._is_drained = True

    @contextmanager
    def posting(self, work: int) -> Iterator[None]:
        """Around a post from which at least `work` items must come."""
        self._wait_for_arrivals()  # or else earlier items would pass for this post's
        self._is_drained = False
        yield
        self._due, self._posted_at = self._total + work, time.monotonic()
        if not work:
            self._quiet_until = self._posted_at + self._timeouts.quiet

    def dreaming(self) -> None:
        """A dream is counted by the time that it has been accepted."""
        self._is_drained = False

    def copying(self, scope: str) -> None:
        self._copying.add(scope)
        self._is_drained = False

    def let_posts_arrive(self) -> None:
        """Honcho reads settings and members when it queues a post, so they must not change before then."""
        if not self._is_drained:
            time.sleep(max(0, self._quiet_until - time.monotonic()))
            self._wait_for_arrivals()

    def backlog(self) -> str | None:
        if self._is_drained:
            return None
        # Scopes come first, because a copy ends by queueing a dream.
        if scope := next((each for each in sorted(self._copying) if self._is_copying(each)), None):
            return f'facts are still to be copied into the scope "{scope}"'
        was_quiet = time.monotonic() >= self._quiet_until
        pending, in_progress = self._read()
        if pending or in_progress:
            return f"{count(pending, 'item')} pending and {in_progress} in progress"
        if self._total < self._due:
            return self._missing()
        if not was_quiet:
            return "more may yet be queued"
        self._is_drained = True
        return None

    def _wait_for_arrivals(self) -> None:
        def have_arrived() -> bool:
            self._read()
            return self._total >= self._due

        limit = self._timeouts.request
        if not wait_for(have_arrived, self._posted_at + limit - time.monotonic(), Pulse(POLL_SECONDS)):
            raise Broken(f"After {duration(limit)}, {self._missing()}.", cure="See the log of Honcho's API.")

    def _missing(self) -> str:
        return f"{count(self._due - self._total, 'message')} had not been queued"

    def _read(self) -> tuple[int, int]:
        """Unfiltered, because each filter hides some kind of work."""
        with self._api.reading("the state of its queue", "/queue/status") as status:
            total = int(status["total_work_units"])
            pending, in_progress = int(status["pending_work_units"]), int(status["in_progress_work_units"])
        finished = total - pending - in_progress
        if finished < self._finished or total < self._total:
            self._due = self._due - self._finished if self._total < self._due else 0
        self._total, self._finished = total, finished
        return pending, in_progress

    def _is_copying(self, scope: str) -> bool:
        with self._api.reading("the state of a scope", f"/scopes/{scope}/status") as status:
            states = {copy["state"] for copy in status["backfill_status"].values()}
        if "failed" in states:
            raise Broken(
                f'Honcho failed to copy facts into the scope "{scope}".', cure="See its deriver's log."
            )
        if states - {"completed"}:
            return True
        self._copying.remove(scope)
        return False
