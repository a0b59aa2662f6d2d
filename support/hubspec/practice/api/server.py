"""The routes and the WebSocket as a Starlette application, and the server that runs it on loopback."""

import asyncio
import json
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from hubspec.practice.api import channels, collaborations, general, learnings, messages
from hubspec.practice.api.access import Access, Caller
from hubspec.practice.api.calls import Call, Fields, Guard, Handler
from hubspec.practice.channels import Channels, Listener
from hubspec.practice.hub import Hub
from hubspec.practice.switches import Switches
from hubspec.practice.wire import Refusal

_PAGE = "<!DOCTYPE html><title>Practice hub</title><p>This is hubspec's practice hub. Try /api/health."


@dataclass
class _Endpoints:
    hub: Hub
    switches: Switches
    access: Access

    async def http(self, guard: Guard, handler: Handler, request: Request) -> Response:
        try:
            caller = self._admit(guard, request)
            body = Fields.parse(await request.body())
            answer = handler(Call(self.hub, self.switches, self.access, caller, request, body))
            if asyncio.iscoroutine(answer):
                answer = await answer
        except Refusal as refusal:
            return _plain(str(refusal), refusal.status)
        except ClientDisconnect:
            return _plain("the request was cut off", 400)
        if answer is None:
            return Response(status_code=204)
        return Response(json.dumps(answer), media_type="application/json")

    async def websocket(self, websocket: WebSocket) -> None:
        try:
            self.access.check_client(websocket)
            listener = _listener_for(
                websocket, self.hub.channels, self.access.identify(websocket, writing=False)
            )
        except Refusal as refusal:
            await websocket.send_denial_response(_plain(str(refusal), refusal.status))
        else:
            await _relay(websocket, self.hub.channels, listener)

    def _admit(self, guard: Guard, request: Request) -> Caller:
        writing = request.method not in ("GET", "HEAD")
        if guard != "nobody":
            self.access.check_client(request)
            self.access.count(request, writing=writing)
        return self.access.identify(request, writing=writing) if guard == "session" else Caller(role="viewer")


def application(hub: Hub, switches: Switches) -> Starlette:
    endpoints = _Endpoints(hub, switches, Access(switches))
    routes = [
        Route(path, partial(endpoints.http, guard, handler), methods=[method])
        for module in (general, channels, messages, collaborations, learnings)
        for method, path, guard, handler in module.routes.table
    ]
    return Starlette(
        routes=[*routes, WebSocketRoute("/ws", endpoints.websocket)],
        exception_handlers={404: _no_such_route, 405: _wrong_method},
    )


def run(app: Starlette, port: int, on_listening: Callable[[str], object]) -> None:
    # asyncio turns Nagle's algorithm off only where the protocol is named; with it on, answers take 40 ms.
    bound = socket.create_server(("127.0.0.1", port))
    with socket.socket(proto=socket.IPPROTO_TCP, fileno=bound.detach()) as listening:
        on_listening(f"http://127.0.0.1:{listening.getsockname()[1]}")
        config = uvicorn.Config(
            app,
            loop="asyncio",
            ws="websockets-sansio",
            ws_ping_interval=None,
            ws_per_message_deflate=False,
            lifespan="off",
            log_level="warning",
            timeout_keep_alive=600,
        )
        _AbruptServer(config).run([listening])


class _AbruptServer(uvicorn.Server):
    """There is no state to save, so a signal ends it at once: on the event loop, never amid a file write."""

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        asyncio.get_running_loop().call_soon_threadsafe(os._exit, 0)


async def _no_such_route(request: Request, _: Exception) -> Response:
    if request.url.path == "/ws":
        return _plain("Bad Request", 400)
    return _plain("404 page not found", 404) if request.url.path.startswith("/api/") else HTMLResponse(_PAGE)


async def _wrong_method(_request: Request, _error: Exception) -> Response:
    return _plain("Method not allowed", 405)


def _plain(text: str, status: int) -> Response:
    return PlainTextResponse(f"{text}\n".encode(errors="replace"), status)


def _listener_for(websocket: WebSocket, channels: Channels, caller: Caller) -> Listener:
    query = websocket.query_params
    thread_id = query.get("thread", "")
    if thread_id:
        parent = channels.message(thread_id)
        names = [parent.channel if parent else query.get("channel", "general")]
    else:
        names = [query.get("channel", "general"), *filter(None, query.get("extra", "").split(","))]
    for channel in filter(None, map(channels.find, names)):
        caller.check_may_enter(channel)
    listener = Listener([name for name in names if channels.find(name)], thread_id)
    if names[0] not in listener.channels:
        listener.frames.put_nowait(None)  # The real hub, too, upgrades first and then hangs up.
    return listener


async def _relay(websocket: WebSocket, channels: Channels, listener: Listener) -> None:
    """One message a frame, with no greeting and no replay."""
    # Listening starts before the upgrade, so a client that is connected misses nothing.
    with channels.listening(listener):
        await websocket.accept()
        sending = asyncio.create_task(_send_frames(websocket, listener))
        try:
            while (await websocket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            sending.cancel()


async def _send_frames(websocket: WebSocket, listener: Listener) -> None:
    with suppress(WebSocketDisconnect):
        while frame := await listener.frames.get():
            await websocket.send_text(json.dumps(frame))
        await websocket.close()
