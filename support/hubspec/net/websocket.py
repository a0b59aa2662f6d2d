"""One WebSocket, bounded in size, with plain errors. It follows no redirect: a header may be a secret."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import httpx
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.protocol import State
from websockets.sync.client import ClientConnection, connect

from hubspec.errors import BadInput, OverLimit, Unreachable
from hubspec.net.connections import NeverSent, no_connection, proxy_for, trust_for
from hubspec.net.http import Headers, Response, parse_address
from hubspec.net.statuses import rejection
from hubspec.text.limits import REPLY_BYTES, in_mib
from hubspec.text.wording import shorten


class _Refused(Exception):
    """Unlike the library's own error, it is not taken for a redirect."""


class _Connection(ClientConnection):
    def handshake(self, *arguments: Any, **options: Any) -> None:
        try:
            super().handshake(*arguments, **options)
        except InvalidStatus as error:
            raise _Refused(error.response) from None


class WebSocket:
    """One thread talks. Any thread may hang up, which is for good."""

    def __init__(self, name: str) -> None:
        self._name = self._source = name
        self._connection: ClientConnection | None = None
        self._open = ExitStack()
        self._has_hung_up = False
        self._quiet: float | None = None

    @property
    def is_open(self) -> bool:
        return self._connection is not None and self._connection.state is State.OPEN

    def open(self, url: str, headers: Headers, timeout: float) -> None:
        address, shown = parse_address(re.sub("^ws", "http", url, flags=re.IGNORECASE))
        self._source = f"{self._name} at {shown.replace('http', 'ws', 1)}"
        if any(re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value) for value in headers.values()):
            raise BadInput(f"{self._source} cannot be sent a header with a line break or control character.")
        self._open.close()
        try:
            self._connection = self._open.enter_context(_connect(address, headers, timeout))
        except _Refused as error:
            [answer] = error.args
            received = {name.lower(): value for name, value in answer.headers.raw_items()}
            response = Response(answer.status_code, received, bytes(answer.body), self._source)
            raise rejection(response, address="the url in the profile") from None
        except OSError as error:
            raise no_connection(self._source, address, error, timeout) from None
        except WebSocketException as error:
            raise NeverSent(f"{self._source} opens no WebSocket: {shorten(str(error))}.") from None
        if self._has_hung_up:
            self.hang_up()

    def send(self, text: str) -> None:
        assert self._connection
        try:
            self._connection.send(text.encode(errors="replace"), text=True)
        except ConnectionClosed:
            raise Unreachable(f"{self._source} had closed its WebSocket.") from None

    def frames(self, quiet: float | None = None) -> Iterator[str]:
        """Until the other side closes in good order, or sends nothing for `quiet` seconds."""
        assert self._connection
        self._quiet, size = quiet, 0
        try:
            while size <= REPLY_BYTES:
                frame = self._connection.recv(self._quiet, decode=False)
                size += len(frame)
                yield frame.decode(errors="replace")
        except TimeoutError:
            return
        except ConnectionClosed as error:
            if self._has_hung_up:
                raise Unreachable(
                    f"{self._source} had not finished answering when hubspec hung up."
                ) from None
            if isinstance(error, ConnectionClosedOK):
                return
            if not (error.sent and error.sent.code == CloseCode.MESSAGE_TOO_BIG):
                raise Unreachable(
                    f"{self._source} broke off before its answer was complete.", details=[shorten(str(error))]
                ) from None
        raise OverLimit(f"{self._source} sent more than the limit of {in_mib(REPLY_BYTES)} for one response.")

    def stop_after(self, seconds: float) -> None:
        self._quiet = seconds

    def hang_up(self) -> None:
        self._has_hung_up = True
        self._open.close()


def _connect(address: httpx.URL, headers: Headers, timeout: float) -> ClientConnection:
    through = None
    if proxy := proxy_for(address):
        name, password = proxy.auth or ("", "")
        through = str(proxy.url.copy_with(username=name, password=password))
    return connect(
        str(address.copy_with(fragment=None)).replace("http", "ws", 1),
        ssl=trust_for(address),
        proxy=through,
        additional_headers=headers,
        user_agent_header=None if "user-agent" in headers else "hubspec",
        create_connection=_Connection,
        ping_interval=None,  # a bot that is busy thinking may answer no ping
        open_timeout=timeout,
        close_timeout=0.1,
        max_size=REPLY_BYTES,
    )
