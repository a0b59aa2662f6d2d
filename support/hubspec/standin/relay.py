"""Pass a call on to the real model, and bring back its whole answer."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import closing
from itertools import takewhile

from hubspec.errors import Broken, Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection, stated_error
from hubspec.profiles import ModelSettings
from hubspec.protocols import ollama, openai
from hubspec.protocols.forms import Json, ModelAnswer, Prompt
from hubspec.secrets import keep_secret, mask

LONGEST_CALL = 30 * 60
"""Seconds. The scenario's own timeouts end a call long before this."""

_BAD_REQUEST = (400, 413, 422)
"""The target's own doing, and so passed on to it. Any other error says nothing about the target."""


class Relay:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._protocol = ollama if settings.kind == "ollama" else openai
        self._url = self._protocol.endpoint(settings.url or "")
        self._headers = credentials(settings)

    async def ask(self, prompt: Prompt) -> ModelAnswer:
        """Raises Broken if the model gives no answer. Cancelling drops a stream, which stops the model."""
        result: Future[ModelAnswer] = Future()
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

    def _ask(self, prompt: Prompt, dropped: threading.Event) -> ModelAnswer:
        body = self._request_for(prompt)
        with (
            closing(Http("The real model", timeout=LONGEST_CALL, headers=self._headers)) as http,
            http.stream("POST", self._url, json=body) as stream,
        ):
            if not stream.ok:
                response = stream.read()
                if response.status not in _BAD_REQUEST:
                    raise refused(response)
                return ModelAnswer(mask(stated_error(response) or response.text), status=response.status)
            try:
                if body["stream"]:
                    said = self._protocol.read_stream(
                        takewhile(lambda _: not dropped.is_set(), stream.chunks)
                    )
                else:
                    said = self._protocol.read_completion(stream.read().json())
            except Unreadable as error:
                raise Unreadable(f"{stream.source} gave no usable answer.", details=[error.message]) from None
        # Thoughts that the model wrote into its text stay there: dealing with them is the target's job.
        thinking = said.thinking if said.written == said.text else ""
        return ModelAnswer(said.written, thinking, said.tool_calls, said.cut_off, tokens=said.tokens)

    def _request_for(self, prompt: Prompt) -> Json:
        """The profile's model and options win over the target's own."""
        settings = self._settings
        body = prompt.body if prompt.protocol == settings.kind else self._protocol.write_request(prompt)
        # Ollama answers one call at a time, and only a stream can be dropped when its scenario ends.
        ours = {"model": settings.model or prompt.model, "stream": prompt.stream or settings.kind == "ollama"}
        return dict(self._protocol.with_options(body | ours, settings.options))


def credentials(settings: ModelSettings) -> dict[str, str]:
    keep_secret(settings.api_key)
    return openai.headers(settings.api_key)


def refused(response: Response) -> Broken:
    return rejection(response, credentials='"model.api_key"', address='"model.url" and "model.model"')
