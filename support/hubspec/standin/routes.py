"""The stand-in's routes. Every protocol's calls take the same way: read, answer, write."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, request_response

from hubspec.errors import Unreadable
from hubspec.protocols import anthropic, gemini, ollama, openai, responses
from hubspec.protocols.chains import Chains
from hubspec.protocols.forms import Json, ModelAnswer, Prompt, without_empty
from hubspec.protocols.parsing import NotServed, table
from hubspec.standin.answering import Answering
from hubspec.standin.embeddings import ollama_embedding, ollama_embeddings, openai_embeddings
from hubspec.text.limits import FILE_BYTES, in_mib

OLLAMA_VERSION = "0.24.0"
"""The release whose wire the stand-in follows."""

_OPENAI_BASES = ("/v1", "/openai", "/openai/v1", "/openai/deployments/{model}", "/models")
"""All but the first are Azure's."""
_ANTHROPIC_PATHS = (anthropic.ROUTE, f"/anthropic{anthropic.ROUTE}")
"""The second is Azure's."""
_GEMINI_MODELS = ("/models/{model}", "/{_base:path}/models/{model}")
"""The base is a version, and on Vertex AI also a project and a place."""
_PASSED_HEADERS = ("anthropic-beta", "openai-beta")
_REFUSED = (HTTPException, Unreadable, ClientDisconnect)

_WriteError = Callable[[str, int], Json]


@dataclass(frozen=True)
class _Wire:
    """One way to call a model."""

    paths: Sequence[str]
    read: Callable[[Json], Prompt]
    write: Callable[[Prompt, ModelAnswer], list[Json]]
    stream: Callable[[list[Json], Request], Response]
    write_error: _WriteError


def _wires() -> list[_Wire]:
    def below_openai(route: str) -> list[str]:
        return [base + route for base in _OPENAI_BASES]

    def below_gemini(method: str) -> list[str]:
        return [f"{model}:{method}" for model in _GEMINI_MODELS]

    stored, threads = Chains(), Chains()
    return [
        _Wire(["/api/chat"], ollama.read_request, ollama.write_answer, _lines, ollama.write_error),
        _Wire(["/api/generate"], ollama.read_generate, ollama.write_generated, _lines, ollama.write_error),
        _Wire(
            below_openai(openai.ROUTE), openai.read_request, openai.write_answer, _chunks, openai.write_error
        ),
        _Wire(
            below_openai("/completions"), openai.read_plain, openai.write_plain, _chunks, openai.write_error
        ),
        _Wire(
            below_openai(responses.ROUTE),
            partial(responses.read_request, chains=stored),
            partial(responses.write_answer, chains=stored),
            _named_events,
            openai.write_error,
        ),
        _Wire(
            _ANTHROPIC_PATHS,
            partial(anthropic.read_request, chains=threads),
            partial(anthropic.write_answer, chains=threads),
            _named_events,
            anthropic.write_error,
        ),
        _Wire(
            below_gemini("generateContent"),
            gemini.read_request,
            gemini.write_answer,
            _events_or_list,
            gemini.write_error,
        ),
        _Wire(
            below_gemini("streamGenerateContent"),
            partial(gemini.read_request, stream=True),
            gemini.write_answer,
            _events_or_list,
            gemini.write_error,
        ),
    ]


def application(answering: Answering, models: Sequence[str]) -> Starlette:
    async def missing(request: Request) -> Response:
        body = (await _bytes(request)).decode(errors="replace")
        answering.miss(f"{request.method} {request.url.path}", body)
        return PlainTextResponse("404 page not found", 404)

    routes = [
        *(_model_route(path, wire, answering) for wire in _wires() for path in wire.paths),
        *(_post(f"{base}/embeddings", openai_embeddings) for base in _OPENAI_BASES),
        *(
            _post(f"{path}/count_tokens", anthropic.count_tokens, anthropic.write_error)
            for path in _ANTHROPIC_PATHS
        ),
        *(_post(f"{model}:countTokens", gemini.count_tokens, gemini.write_error) for model in _GEMINI_MODELS),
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
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(_REFUSED, _refuse))
    app.router.default = request_response(missing)
    return app


def _model_route(path: str, wire: _Wire, answering: Answering) -> Route:
    async def endpoint(request: Request) -> Response:
        request.state.write_error = wire.write_error
        body = await _body(request)
        headers = {name: value for name, value in request.headers.items() if name in _PASSED_HEADERS}
        try:
            prompt = replace(wire.read(body), headers=headers)
        except NotServed as error:
            answering.miss(f"POST {request.url.path} with {error.message}", json.dumps(body))
            raise HTTPException(404, f"The stand-in does not have {error.message}.") from None
        if not prompt.entries:  # how Ollama's clients ask it to load a model
            return _json(wire.write(prompt, ModelAnswer())[0])
        written = wire.write(prompt, await _answer(answering, request, prompt))
        return wire.stream(written, request) if prompt.stream else _json(written[0])

    return Route(path, endpoint, methods=["POST"])


async def _answer(answering: Answering, request: Request, prompt: Prompt) -> ModelAnswer:
    work = asyncio.ensure_future(answering.answer(prompt))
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


def _post(path: str, make: Callable[[Json], Json], write_error: _WriteError | None = None) -> Route:
    async def endpoint(request: Request) -> Response:
        request.state.write_error = write_error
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
    named = without_empty(model=request.path_params.get("model"))
    try:
        return table(json.loads(await _bytes(request)), "The request") | named
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"The request is not valid JSON: {error}.") from None


async def _refuse(request: Request, error: Exception) -> Response:
    status, message = (
        (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, str(error))
    )
    usual = ollama.write_error if request.url.path.startswith("/api/") else openai.write_error
    return _json((getattr(request.state, "write_error", None) or usual)(message, status), status)


def _lines(lines: list[Json], request: Request) -> Response:
    return Response("".join(f"{_compact(line)}\n" for line in lines), media_type="application/x-ndjson")


def _events(events: list[Json], end: str = "") -> Response:
    text = "".join(f"data: {_compact(event)}\n\n" for event in events)
    return Response(text + end, media_type="text/event-stream")


def _events_or_list(events: list[Json], request: Request) -> Response:
    return _events(events) if request.query_params.get("alt") == "sse" else _json(events)


def _chunks(events: list[Json], request: Request) -> Response:
    return _events(events, "data: [DONE]\n\n")


def _named_events(events: list[Json], request: Request) -> Response:
    text = "".join(f"event: {event['type']}\ndata: {_compact(event)}\n\n" for event in events)
    return Response(text, media_type="text/event-stream")


def _json(body: Json | list[Json], status: int = 200) -> Response:
    return Response(_compact(body), status, media_type="application/json")


def _compact(body: Json | list[Json]) -> str:
    return json.dumps(body, separators=(",", ":"))
