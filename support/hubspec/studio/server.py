"""The studio's web server: the page, its actions, and the reports of the runs that it started."""

import contextlib
import dataclasses
import json
import logging
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from hubspec.errors import BadInput, HubspecError
from hubspec.processes.signals import stop_as_on_ctrl_c
from hubspec.profiles import Project
from hubspec.secrets import mask
from hubspec.studio.actions import Studio
from hubspec.studio.features import ChangedOnDisk, EncodingTooSmall
from hubspec.studio.guard import API, Guard
from hubspec.text.limits import FILE_BYTES, in_mib

_PAGE = Path(__file__).with_name("page")
# Spelt out, because Windows' own table may call a script plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# CodeMirror adds a style sheet of its own, for which it needs the nonce.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
# A report is one file that holds its own scripts. It can ask nothing of the network, or of the studio.
_REPORT_POLICY = "default-src data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"


def serve(project: Project, *, port: int, profile: str | None, on_listening: Callable[[str], None]) -> None:
    """Until interrupted. `on_listening` gets the page's address, which holds the token."""
    if not ((project.code or project.root) / "steps").is_dir():
        raise BadInput(
            "There is no hubspec project here or above.", cure="Make one with `hubspec init FOLDER`."
        )
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(f"Cannot listen on port {port}: {error.strerror}.", cure="Leave out --port.") from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    stop_as_on_ctrl_c()  # so that a run is cleaned up also when the studio's terminal is closed
    with (
        listener,
        contextlib.closing(Studio(project, profile)) as studio,
        contextlib.suppress(KeyboardInterrupt),
    ):
        app = Guard(Starlette(routes=_routes(studio)), port=port, token=token)
        config = uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        # A browser sends nothing after the # to any server, so the token is in no log and no referrer.
        on_listening(f"http://127.0.0.1:{port}/#token={token}")
        server = uvicorn.Server(config)
        # A request that still waits for a bot is cancelled at the end, which is no fault to print.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        server.run([listener])


def _routes(studio: Studio) -> list[Route]:
    def report(request: Request) -> Response:
        with contextlib.suppress(BadInput):
            if page := studio.results.pages(request.path_params["run"]).get(request.path_params["page"]):
                return FileResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})
        return PlainTextResponse("There is no such page.", 404)

    def download(request: Request) -> Response:
        with contextlib.suppress(BadInput):
            return Response(studio.results.zipped(request.path_params["run"]), media_type="application/zip")
        return PlainTextResponse("There is no such run.", 404)

    return [
        Route("/", _page),
        *(_asset(path) for path in _PAGE.rglob("*") if path.suffix in _MEDIA_TYPES),
        *map(_action, studio.actions),
        Route("/runs/{run}/report.zip", download),
        Route("/runs/{run}/{page:path}", report),
    ]


def _page(_: Request) -> Response:
    nonce = secrets.token_urlsafe(16)
    page = (_PAGE / "index.html").read_text(encoding="utf-8").replace("{nonce}", nonce)
    return HTMLResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY.format(nonce=nonce)})


def _asset(path: Path) -> Route:
    address = f"/{path.relative_to(_PAGE).as_posix()}"
    return Route(address, lambda _: FileResponse(path, media_type=_MEDIA_TYPES[path.suffix]))


def _action(action: Callable[..., object]) -> Route:
    checked = validate_call(action)

    async def answer(request: Request) -> Response:
        try:
            return _json(await run_in_threadpool(checked, **await _arguments(request)))
        except ValidationError:
            return _json(BadInput(f'"{action.__name__}" was given the wrong values.'), 400)
        except HubspecError as error:
            return _json(error, 409 if isinstance(error, ChangedOnDisk) else 400)

    return Route(API + action.__name__, answer, methods=["POST"])


async def _arguments(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > FILE_BYTES:
            raise BadInput(f"This is more than the limit of {in_mib(FILE_BYTES)} for one file.")
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(body), dict):
            return arguments
    raise BadInput("The studio expected a JSON object.")


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, default=_plain), status, media_type="application/json")


def _plain(value: Any) -> object:
    if not isinstance(value, HubspecError):
        return dataclasses.asdict(value)
    words = mask({"message": value.message, "details": value.details, "cure": value.cure})
    if isinstance(value, ChangedOnDisk):
        return words | {"kind": "conflict", "current": value.current}
    return words | {"kind": "encoding" if isinstance(value, EncodingTooSmall) else "other"}
