"""A conversation over a WebSocket: one connection, on which turns follow each other."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hubspec.errors import Unreachable, Unreadable
from hubspec.net import rate_limits
from hubspec.net.websocket import WebSocket
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.http.events import Event, Feed
from hubspec.targets.http.reading import Reading
from hubspec.targets.http.settings import HttpSettings, PlainText
from hubspec.targets.http.templates import LookUp, fill_json
from hubspec.targets.pieces import Piece
from hubspec.text.wording import shorten

_AFTER_THE_END = 0.1
"""How many seconds a turn is watched for more after its end. Every turn takes that much longer."""


class Socket:
    def __init__(self, settings: HttpSettings, scenario: ScenarioContext, *, may_reopen: bool) -> None:
        self._settings, self._scenario, self._may_reopen = settings, scenario, may_reopen
        self._connection = WebSocket("The target")
        self._has_opened = False
        self._turn = threading.Lock()  # frames do not say which message they answer
        scenario.at_end.append(self._connection.hang_up)

    def send(
        self, url: str, headers: dict[str, str], template: Any, look_up: LookUp, reading: Reading
    ) -> Iterator[Piece]:
        connection, body = self._connection, fill_json(template, look_up)
        with self._turn:
            if self._has_opened:
                self._refuse_late_frames(reading)
            if not connection.is_open:
                self._open(url, headers)
            rate_limits.target_limit(self._settings.requests_per_minute).count()
            connection.send(body if isinstance(template, PlainText) else json.dumps(body))
            yield from reading.stream(Feed(map(Event, connection.frames()), connection.stop_after, True))
            with suppress(Unreachable):  # the turn is whole, however the socket then closes
                self._refuse_late_frames(reading, _AFTER_THE_END)

    def _open(self, url: str, headers: dict[str, str]) -> None:
        if self._has_opened and not self._may_reopen:
            raise Unreachable(
                "The target closed its WebSocket, and a new one would be a new conversation.",
                cure="Send {conversation} or {history}, if the bot takes one of them.",
            )
        self._connection.open(url, headers, self._scenario.timeouts.request)
        self._has_opened = True
        for frame in self._connection.frames(quiet=self._scenario.timeouts.join):
            self._scenario.notes.append(f"Before my message, the target sent: {shorten(frame)}")

    def _refuse_late_frames(self, reading: Reading, seconds: float = 0) -> None:
        deadline = time.monotonic() + seconds
        for frame in self._connection.frames(quiet=seconds):
            self._connection.stop_after(max(deadline - time.monotonic(), 0))
            if reading.holds_substance(Event(frame)):
                raise Unreadable(
                    f"The target sent more after its last turn had seemed to end: {shorten(frame)}",
                    cure='Set "end" in the profile to the last event of a turn.',
                )
