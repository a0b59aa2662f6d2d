"""Connections whose every read and write ends by a deadline, or when another thread hangs up.

httpx's timeouts are for each read, which is not enough: a server that drips a byte a second never trips them.
httpcore, the engine of httpx, takes a network backend of our own, which can do better.
"""

import socket
import ssl
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import httpcore

_READ_BYTES = 8192
"""A thread holds a buffer of this size while it waits. httpcore's 64 KiB add up over hundreds of threads."""


class Deadline:
    """When one exchange must end."""

    def __init__(self, seconds: float) -> None:
        self.at = time.monotonic() + seconds
        self.hung_up = threading.Event()
        self.socket: socket.socket | None = None
        self.has_connected = False
        """False while the request is on a connection that was left open by an earlier one."""

    def hang_up(self) -> None:
        self.hung_up.set()
        if self.socket:
            with suppress(OSError):  # Closing would not wake a thread that is reading.
                socket.socket.shutdown(self.socket, socket.SHUT_RDWR)

    def time_left(self, late: type[httpcore.TimeoutException]) -> float:
        if (seconds := self.at - time.monotonic()) <= 0 or self.hung_up.is_set():
            raise late("The deadline has passed.")
        return seconds


current: ContextVar[Deadline] = ContextVar("deadline")
"""That of the exchange which this thread is working on."""


class DeadlineBackend(httpcore.SyncBackend):
    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        deadline = current.get()
        deadline.has_connected, seconds = True, deadline.time_left(httpcore.ConnectTimeout)
        return _DeadlineStream(super().connect_tcp(host, port, seconds))


class _DeadlineStream(httpcore.NetworkStream):
    """Each operation is given the time left until the deadline, in place of its own `timeout`."""

    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream, self._socket = stream, stream.get_extra_info("socket")

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data = self._stream.read(min(max_bytes, _READ_BYTES), self._time_left(httpcore.ReadTimeout))
        if not data and current.get().hung_up.is_set():  # or it could pass for the end of a body
            raise httpcore.ReadError("Hung up.")
        return data

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._time_left(httpcore.WriteTimeout))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        seconds = self._time_left(httpcore.ConnectTimeout)
        return _DeadlineStream(self._stream.start_tls(ssl_context, server_hostname, seconds))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def _time_left(self, late: type[httpcore.TimeoutException]) -> float:
        deadline = current.get()
        deadline.socket = self._socket
        return deadline.time_left(late)
