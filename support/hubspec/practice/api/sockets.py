"""The WebSocket: one message a frame, with no greeting and no replay."""

import asyncio
import json
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from hubspec.practice.api.access import Caller
from hubspec.practice.channels import Channels, Listener


def listener_for(socket: WebSocket, channels: Channels, caller: Caller) -> Listener:
    query = socket.query_params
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


async def relay(socket: WebSocket, channels: Channels, listener: Listener) -> None:
    # Listening starts before the upgrade, so a client that is connected misses nothing.
    with channels.listening(listener):
        await socket.accept()
        sending = asyncio.create_task(_send_frames(socket, listener))
        try:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
        finally:
            sending.cancel()


async def _send_frames(socket: WebSocket, listener: Listener) -> None:
    with suppress(WebSocketDisconnect):
        while frame := await listener.frames.get():
            await socket.send_text(json.dumps(frame))
        await socket.close()
