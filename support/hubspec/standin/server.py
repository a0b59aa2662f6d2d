"""Uvicorn on a loopback port, in a daemon thread, that stops at once."""

import asyncio
import errno
import socket
import threading
from concurrent.futures import Future

import uvicorn
from starlette.types import ASGIApp

from hubspec.errors import Broken

_HOST = "127.0.0.1"


class Server:
    """Takes connections from the moment that it is made."""

    def __init__(self, application: ASGIApp, port: int | None) -> None:
        listener = _listen(port or 0)
        self.url = f"http://{_HOST}:{listener.getsockname()[1]}"
        config = uvicorn.Config(
            application,
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            # Closing an idle connection can race a target's next request, which would then fail.
            timeout_keep_alive=24 * 60 * 60,
        )
        self._uvicorn = _AbruptUvicorn(config)
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=([listener],), name="stand-in", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._uvicorn.stopping.set_result(None)
        self._thread.join(timeout=5)


class _AbruptUvicorn(uvicorn.Server):
    """Uvicorn itself polls for the order to stop, and then waits for open requests."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping: Future[None] = Future()

    async def main_loop(self) -> None:
        await asyncio.wrap_future(self.stopping)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=1)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port), backlog=128)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise Broken(f"The stand-in model cannot listen on {_HOST}:{port}: {error.strerror}.") from None
        raise Broken(
            f"The stand-in model cannot listen on {_HOST}:{port}, because that port is taken.",
            cure='Stop what listens there, or change "model.port". Parallel workers cannot share it.',
        ) from None
    # asyncio turns off Nagle's 40 ms delay only on sockets that name their protocol.
    return socket.socket(proto=socket.IPPROTO_TCP, fileno=listener.detach())
