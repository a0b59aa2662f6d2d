"""Pass a call on to the real model, and bring back its whole answer."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import closing
from itertools import takewhile
from urllib.parse import urlsplit

from hubspec.errors import Broken, Unreadable
from hubspec.models import ollama_wire, openai_wire
from hubspec.models.completion import error_text
from hubspec.models.exchange import Answer, Prompt
from hubspec.models.http import Http, Response
from hubspec.models.standin.translation import request_for
from hubspec.profiles import ModelSettings
from hubspec.text.secrets import keep_secret, mask
from hubspec.text.wording import shorten

LONGEST_CALL = 30 * 60
"""Seconds. The scenario's own timeouts end a call long before this."""

_BAD_REQUEST = (400, 413, 422)
"""The target's own doing, and so passed on to it. Any other error says nothing about the target."""

_CURES = {
    401: 'Check "model.api_key".',
    403: 'Check "model.api_key".',
    404: 'Check "model.url" and "model.model".',
}


class Relay:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._url = endpoint(settings)
        self._headers = credentials(settings)

    async def ask(self, prompt: Prompt) -> Answer:
        """Raises Broken if the model gives no answer. Cancelling drops a stream, which stops the model."""
        result: Future[Answer] = Future()
        dropped = threading.Event()

        def run() -> None:
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(self._ask(prompt, dropped))
                except Exception as error:
                    result.set_exception(error)

        # Not an executor, whose threads would keep the process alive until the model has finished.
        threading.Thread(target=run, name="stand-in relay", daemon=True).start()
        try:
            return await asyncio.wrap_future(result)
        finally:
            dropped.set()

    def _ask(self, prompt: Prompt, dropped: threading.Event) -> Answer:
        settings = self._settings
        wire = ollama_wire if settings.kind == "ollama" else openai_wire
        body = request_for(settings.kind, prompt, settings.model, settings.options)
        with (
            closing(Http("The real model", timeout=LONGEST_CALL, headers=self._headers)) as http,
            http.stream("POST", self._url, json=body) as stream,
        ):
            if not stream.ok:
                response = stream.read()
                if response.status not in _BAD_REQUEST:
                    raise refused(response)
                return Answer(mask(_reason(response)), status=response.status)
            try:
                if body["stream"]:
                    said = wire.read_stream(takewhile(lambda _: not dropped.is_set(), stream.chunks))
                else:
                    said = wire.read_completion(stream.read().json())
            except Unreadable as error:
                raise Unreadable(f"{stream.source} gave no usable answer.", details=[error.message]) from None
        # Thoughts that the model wrote into its text stay there: dealing with them is the target's job.
        thinking = said.thinking if said.written == said.text else ""
        return Answer(said.written, thinking, said.tool_calls, cut_short=said.finish_reason == "length")


def endpoint(settings: ModelSettings, ollama_route: str = "chat") -> str:
    address = urlsplit(settings.url or "")
    path = address.path.rstrip("/")
    if settings.kind == "ollama":
        path = path.removesuffix("/api/chat").removesuffix("/v1") + f"/api/{ollama_route}"
    else:
        path = (path.removesuffix("/chat/completions") or "/v1") + "/chat/completions"
    return address._replace(path=path).geturl()


def credentials(settings: ModelSettings) -> dict[str, str]:
    keep_secret(settings.api_key)
    return {"authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}


def refused(response: Response) -> Broken:
    return Broken(
        f'{response.source} answered HTTP {response.status}: "{shorten(_reason(response))}".',
        cure=_CURES.get(response.status, ""),
    )


def _reason(response: Response) -> str:
    try:
        return error_text(response.json()) or response.text
    except Unreadable:
        return response.text
