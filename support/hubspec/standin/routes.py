"""The routes of Ollama's and OpenAI's protocols."""

import asyncio
import json
from collections.abc import Callable, Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, request_response

from hubspec.errors import Unreadable
from hubspec.protocols import ollama, openai
from hubspec.protocols.forms import Json, ModelAnswer, Prompt
from hubspec.protocols.parsing import table
from hubspec.standin.answering import Answering
from hubspec.standin.embeddings import ollama_embedding, ollama_embeddings, openai_embeddings
from hubspec.text.limits import FILE_BYTES, in_mib

OLLAMA_VERSION = "0.24.0"
"""The release whose wire the stand-in follows."""

_OPENAI_BASES = ("/v1", "/openai/v1", "/openai/deployments/{model}")
"""The last two are Azure's."""


def application(answering: Answering, models: Sequence[str]) -> Starlette:
    chat = _Chat(answering)
    routes = [
        Route("/api/chat", chat.ollama, methods=["POST"]),
        Route("/api/generate", chat.generate, methods=["POST"]),
        *(Route(f"{base}/chat/completions", chat.openai, methods=["POST"]) for base in _OPENAI_BASES),
        *(Route(f"{base}/completions", chat.complete, methods=["POST"]) for base in _OPENAI_BASES),
        *(_post(f"{base}/embeddings", openai_embeddings) for base in _OPENAI_BASES),
        _post("/api/embed", ollama_embeddings),
        _post("/api/embeddings", ollama_embedding),
        _post("/api/pull", lambda body: {"status": "success"}),
        _get("/api/ps", lambda: ollama.list_running(models)),
        _post("/api/show", lambda body: ollama.show_model()),
        _get("/api/tags", lambda: ollama.list_models(models)),
        _get("/api/version", lambda: {"version": OLLAMA_VERSION}),
        _get("/v1/models", lambda: {"object": "list", "data": list(map(openai.show_model, models))}),
        _get("/v1/models/{name:path}", openai.show_model),
        Route("/", PlainTextResponse("Ollama is running")),
    ]
    handlers = dict.fromkeys((HTTPException, Unreadable, ClientDisconnect), _refuse)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.router.default = request_response(chat.missing)
    return app


class _Chat:
    def __init__(self, answering: Answering) -> None:
        self._answering = answering

    async def ollama(self, request: Request) -> Response:
        prompt = ollama.read_request(await _body(request))
        return _as_lines(prompt, ollama.write_answer(prompt, await self._answer(request, prompt)))

    async def generate(self, request: Request) -> Response:
        prompt = ollama.read_request(ollama.as_chat(await _body(request)))
        lines = ollama.write_answer(prompt, await self._answer(request, prompt))
        return _as_lines(prompt, list(map(ollama.as_generated, lines)))

    async def openai(self, request: Request) -> Response:
        return await self._openai(request, await _body(request), lambda event: event)

    async def complete(self, request: Request) -> Response:
        return await self._openai(request, openai.as_chat(await _body(request)), openai.as_completed)

    async def missing(self, request: Request) -> Response:
        body = (await _bytes(request)).decode(errors="replace")
        self._answering.miss(f"{request.method} {request.url.path}", body)
        return PlainTextResponse("404 page not found", 404)

    async def _openai(self, request: Request, body: Json, rewrite: Callable[[Json], Json]) -> Response:
        prompt = openai.read_request(body)
        if not prompt.entries:
            raise Unreadable('"messages" should hold at least one message.')
        events = list(map(rewrite, openai.write_answer(prompt, await self._answer(request, prompt))))
        if not prompt.stream:
            return _json(events[0])
        text = "".join(f"data: {data}\n\n" for data in (*map(_compact, events), "[DONE]"))
        return Response(text, media_type="text/event-stream")

    async def _answer(self, request: Request, prompt: Prompt) -> ModelAnswer:
        if not prompt.entries:
            return ModelAnswer()  # how Ollama's clients ask it to load a model
        work = asyncio.ensure_future(self._answering.answer(prompt))
        hung_up = asyncio.ensure_future(request.receive())
        await asyncio.wait((work, hung_up), return_when=asyncio.FIRST_COMPLETED)
        hung_up.cancel()
        if work.cancel():
            raise ClientDisconnect
        answer = work.result()
        if answer.is_error:
            raise HTTPException(answer.status, answer.text)
        return answer


def _get(path: str, make: Callable[..., Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        return _json(make(**request.path_params))

    return Route(path, endpoint)


def _post(path: str, make: Callable[[Json], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        return _json(make(await _body(request)))

    return Route(path, endpoint, methods=["POST"])


async def _bytes(request: Request) -> bytearray:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > FILE_BYTES:
            raise HTTPException(413, f"The request is larger than the limit of {in_mib(FILE_BYTES)}.")
    return data


async def _body(request: Request) -> Json:
    """With the model that the path names, if it does."""
    try:
        return table(json.loads(await _bytes(request)), "The request") | request.path_params
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"The request is not valid JSON: {error}.") from None


async def _refuse(request: Request, error: Exception) -> Response:
    status, message = (
        (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, str(error))
    )
    is_openai = not request.url.path.startswith("/api/")
    return _json(openai.write_error(message, status) if is_openai else {"error": message}, status)


def _as_lines(prompt: Prompt, lines: list[Json]) -> Response:
    if not prompt.stream or not prompt.entries:
        return _json(lines[0])
    return Response("".join(f"{_compact(line)}\n" for line in lines), media_type="application/x-ndjson")


def _json(body: Json, status: int = 200) -> Response:
    return Response(_compact(body), status, media_type="application/json")


def _compact(body: Json) -> str:
    return json.dumps(body, separators=(",", ":"))
