"""Serve one function of the project: `python host.py MODULE:FUNCTION PORT`.

It runs in the function's own Python, which may lack hubspec or be as old as 3.9, so it needs only the
standard library. Each line of an answer is JSON: `{"gave": ...}` for a value of the function's, and at the
end `{"done": true}`, `{"raised": text}`, or `{"unfit": text}` if the function cannot be used.
"""

import asyncio
import inspect
import json
import pkgutil
import sys
import sysconfig
import traceback
from collections.abc import AsyncIterable, Callable, Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import TCPServer
from typing import Any

OFFERED = ("message", "messages", "history", "conversation", "user", "user_values", "decision")
FRAMES = 3
"""How much of a traceback is reported."""

Send = Callable[[dict[str, Any]], None]


class Unfit(Exception):
    """What is wrong with the function, as the rest of a sentence about it."""


class Function:
    def __init__(self, name: str) -> None:
        module, _, attribute = name.partition(":")
        self._function: Any = pkgutil.resolve_name(module + ":")
        for part in attribute.split("."):
            self._function = getattr(self._function, part, None)
        if not callable(self._function):
            raise Unfit(f'is not there: the module "{module}" has no function "{attribute}"')
        self._signature = inspect.signature(self._function)
        self._wanted = dict(self._parameters())
        # One loop for all calls, since an async client is bound to the loop that first used it.
        self._loop = asyncio.new_event_loop()

    def _parameters(self) -> Iterator[tuple[str, str]]:
        """Each that gets a value, and which."""
        for place, (name, parameter) in enumerate(self._signature.parameters.items()):
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            if name in OFFERED or place == 0:
                yield name, name if name in OFFERED else "message"
            elif parameter.default is parameter.empty:
                raise Unfit(f'has a parameter "{name}", which is none of these: {", ".join(OFFERED)}')

    def answer(self, values: dict[str, Any], send: Send) -> None:
        if values["decision"] is not None and "decision" not in self._wanted:
            raise Unfit('asked for approval, but has no parameter "decision" to take my answer')
        bound = self._signature.bind_partial()
        bound.arguments.update({name: values[key] for name, key in self._wanted.items()})
        asyncio.set_event_loop(self._loop)
        result = self._function(*bound.args, **bound.kwargs)
        if inspect.isawaitable(result):
            result = self._loop.run_until_complete(result)
        if isinstance(result, AsyncIterable):
            self._loop.run_until_complete(_pass_on(result, send))
        else:
            for value in result if isinstance(result, (Iterator, list, tuple)) else [result]:
                send(_given(value))


async def _pass_on(values: AsyncIterable[Any], send: Send) -> None:
    async for value in values:
        send(_given(value))


def _given(value: Any) -> dict[str, Any]:
    if not isinstance(value, (str, dict)):
        what = "None" if value is None else f"a value of type {type(value).__name__}"
        raise Unfit(f"gave {what}, where text or a dict was expected")
    return {"gave": value}


def _described(error: BaseException) -> str:
    """The error first and the innermost line next, since a report may cut the end off."""
    # The lines of Python itself and of installed packages would crowd out the project's own.
    others = (__file__, "<frozen", sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if not each.filename.startswith(others)
    ]
    places = (f"in {Path(each.filename).name}:{each.lineno}: {each.line}" for each in frames[::-1][:FRAMES])
    return "\n".join([f"{type(error).__name__}: {error}", *places])


class Handler(BaseHTTPRequestHandler):
    function: Function

    def do_POST(self) -> None:
        # A web page cannot send this type to another site without leave, so none can call the function.
        if self.headers.get_content_type() != "application/json":
            self.send_error(415)
            return
        values = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        try:
            self.function.answer(values, self._send)
        except Unfit as error:
            self._send({"unfit": str(error)})
        except BaseException as error:  # also sys.exit, and a cancelled task
            traceback.print_exc()
            self._send({"raised": _described(error)})
        else:
            self._send({"done": True})

    def _send(self, line: dict[str, Any]) -> None:
        self.wfile.write(json.dumps(line, default=str).encode() + b"\n")

    def log_message(self, *_: Any) -> None:
        """The log is for what the function prints."""


def main(name: str, port: str) -> None:
    sys.path[0] = str(Path.cwd())
    del sys.argv[1:]  # the module may read its own options as it loads
    try:
        Handler.function = Function(name)
    except Unfit as error:
        sys.exit(f'The function "{name}" {error}.')
    except Exception as error:
        sys.exit(f'The function "{name}" cannot be loaded by {sys.executable}.\n{_described(error)}')
    # One call at a time, in the thread that loaded the module: some objects, such as SQLite's, demand that.
    TCPServer.allow_reuse_address = True
    TCPServer(("127.0.0.1", int(port)), Handler).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
