"""Stay under the hub's rate limit.

Reads and writes share one counter, and writes are refused once it reaches 120 in a minute.
So reads slow down long before that, and leave room for the next write.
"""

import time
from collections import deque

WINDOW = 60
WRITES = 115
FREE_READS = 60
READ_SPACING = 1.5
"""At this pace a whole window adds only 40 reads to the free ones."""


class Pace:
    def __init__(self) -> None:
        self._sent: deque[float] = deque()

    def wait_for_turn(self, *, writing: bool) -> None:
        time.sleep(self.delay(time.monotonic(), writing=writing))
        self.count(time.monotonic())

    def delay(self, now: float, *, writing: bool) -> float:
        recent = [sent for sent in self._sent if sent > now - WINDOW]
        if len(recent) >= WRITES:
            return recent[-WRITES] + WINDOW - now
        if len(recent) >= FREE_READS and not writing:
            return max(0, recent[-1] + READ_SPACING - now)
        return 0

    def count(self, now: float) -> None:
        self._sent.append(now)
        while self._sent[0] <= now - WINDOW:
            self._sent.popleft()
