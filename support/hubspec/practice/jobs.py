"""Work that goes on after a request is answered, filed under the channel or collaboration that owns it."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Jobs:
    def __init__(self) -> None:
        self._owners: dict[asyncio.Task[None], str] = {}

    def start(self, owner: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        job = asyncio.create_task(work)
        self._owners[job] = owner
        job.add_done_callback(self._owners.pop)
        return job

    def stop(self, owner: str) -> None:
        for job, its_owner in self._owners.items():
            if its_owner == owner:
                job.cancel()
