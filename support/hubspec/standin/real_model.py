"""The real model behind the stand-in: pass a call on to it, and check before a run that Ollama has it."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from typing import Any, Protocol
from urllib.parse import urlsplit

from hubspec.errors import Broken, Unreachable, Unreadable
from hubspec.net.http import Http, NeverSent, Response
from hubspec.net.statuses import rejection, stated_error
from hubspec.processes.shell import typed, with_variable
from hubspec.profiles import ModelSettings
from hubspec.protocols import anthropic, gemini, ollama, openai, responses
from hubspec.protocols.forms import Completion, Json, ModelAnswer, Prompt
from hubspec.secrets import keep_secret, mask
from hubspec.text.wording import join, shorten

LONGEST_CALL = 30 * 60
"""Seconds. The scenario's own timeouts end a call long before this."""

_BAD_REQUEST = (400, 413, 422)
"""The target's request caused these, so they are passed on to it. Any other error breaks the scenario."""

_ORIGINALS_KEPT = 1024
"""How many answers with tool calls are kept for a target that cannot carry their signatures."""

_CHECK_SECONDS = 30
"""Enough, since neither request of the check loads a model."""

_USUAL_HOSTS = ("127.0.0.1:11434", "localhost:11434")
_OTHER_ADDRESS = 'set its address in "model.url", which the profile "live" takes from OLLAMA_URL'


class _Protocol(Protocol):
    """What a file of `protocols` needs in order to call a real model."""

    def endpoint(self, url: str) -> str: ...
    def write_request(self, prompt: Prompt) -> Json: ...
    def with_options(self, body: Json, options: Json) -> Json: ...
    def read_completion(self, body: Any) -> Completion: ...
    def read_stream(self, chunks: Iterable[bytes]) -> Completion: ...


_PROTOCOLS: Mapping[str, _Protocol] = {
    "ollama": ollama,
    "openai": openai,
    "responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
}
_KEY_HEADERS = {
    "azure": lambda api_key: {"api-key": api_key} if api_key else {},
    "anthropic": anthropic.headers,
    "gemini": gemini.headers,
}


class Relay:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._speaks = "openai" if settings.kind == "azure" else settings.kind
        self._protocol = _PROTOCOLS[self._speaks]
        self._headers = _credentials(settings)
        self._originals: OrderedDict[str, Completion] = OrderedDict()

    async def ask(self, prompt: Prompt) -> ModelAnswer:
        """Raises Broken if the model gives no answer. Cancelling drops a stream, which stops the model."""
        result: Future[ModelAnswer] = Future()
        passed = prompt.headers if prompt.protocol == self._speaks else {}
        http = Http("The real model", timeout=LONGEST_CALL, headers={**passed, **self._headers})
        dropped = threading.Event()

        def run() -> None:
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(self._ask(prompt, http, dropped))
                except Exception as error:
                    result.set_exception(error)

        # Not an executor, whose threads would keep the process alive until the model has finished.
        threading.Thread(target=run, name="stand-in relay", daemon=True).start()
        try:
            return await asyncio.wrap_future(result)
        finally:
            dropped.set()
            http.hang_up()

    def _ask(self, prompt: Prompt, http: Http, dropped: threading.Event) -> ModelAnswer:
        body = self._request_for(prompt)
        url, streamed = self._protocol.endpoint(self._settings.url or ""), body["stream"]
        if self._speaks == "gemini":
            url = gemini.endpoint(self._settings.url or "", body.pop("model"), stream=body.pop("stream"))
        with closing(http), http.stream("POST", url, json=body) as stream:
            if not stream.ok:
                response = stream.read()
                if response.status not in _BAD_REQUEST:
                    raise _rejection(response)
                return ModelAnswer(mask(stated_error(response) or response.text), status=response.status)
            try:
                if streamed:
                    said = self._protocol.read_stream(
                        takewhile(lambda _: not dropped.is_set(), stream.chunks)
                    )
                else:
                    said = self._protocol.read_completion(stream.read().json())
            except Unreadable as error:
                raise Unreadable(f"{stream.source} gave no usable answer.", details=[error.message]) from None
        return self._answer(prompt, said)

    def _answer(self, prompt: Prompt, said: Completion) -> ModelAnswer:
        is_translated = prompt.protocol != self._speaks
        if is_translated and self._speaks == "anthropic" and prompt.schema is not None:
            said = anthropic.json_as_text(said)
        # Thoughts that the model wrote into its text stay there: dealing with them is the target's job.
        thinking = said.thinking if said.written == said.text else ""
        answer = ModelAnswer(said.written, thinking, said.tool_calls, said.cut_off, tokens=said.tokens)
        if not is_translated:
            return replace(answer, original=said)
        answer = answer.with_ids()  # already here, since a call's id is all that leads back to its signature
        if answer.tool_calls:
            self._originals[answer.tool_calls[0].id] = said
            if len(self._originals) > _ORIGINALS_KEPT:
                self._originals.popitem(last=False)
        return answer

    def _request_for(self, prompt: Prompt) -> Json:
        """The profile's model and options win over the target's own."""
        settings, is_translated = self._settings, prompt.protocol != self._speaks
        if is_translated and prompt.built_in_tools:
            raise Broken(
                f"The target offers its model {join(prompt.built_in_tools)}, which cannot be translated "
                f'for model.kind "{settings.kind}".',
                cure=f'Use a real model of the kind "{prompt.protocol}".',
            )
        body = (
            self._protocol.write_request(replace(prompt, originals=self._originals))
            if is_translated
            else prompt.body
        )
        # Ollama answers one call at a time, and only a stream can be dropped when its scenario ends.
        ours: Json = {
            "model": settings.model or prompt.model,
            "stream": prompt.stream or self._speaks == "ollama",
        }
        if prompt.stream and self._speaks == "openai" and is_translated:
            ours["stream_options"] = {"include_usage": True}  # the other protocols always give the counts
        return dict(self._protocol.with_options(body | ours, settings.options))


def _credentials(settings: ModelSettings) -> dict[str, str]:
    keep_secret(settings.api_key)
    return _KEY_HEADERS.get(settings.kind, openai.headers)(settings.api_key)


def _rejection(response: Response) -> Broken:
    return rejection(response, credentials='"model.api_key"', address='"model.url" and "model.model"')


def check_ollama(settings: ModelSettings) -> None:
    """Raise Broken, with the command that cures it, unless Ollama is running and its model can chat."""
    with closing(Http("Ollama", timeout=_CHECK_SECONDS, headers=_credentials(settings))) as http:
        server = _OllamaServer(http, settings.url or "")
        pulled = server.pulled()
        if settings.model:
            server.check_model(settings.model, pulled)


class _OllamaServer:
    def __init__(self, http: Http, url: str) -> None:
        self._http, self._url = http, url
        address = urlsplit(url)
        host = address.netloc.rpartition("@")[2]
        self._where = f"{address.scheme}://{host}"
        self._program = (
            "ollama" if host in _USUAL_HOSTS else with_variable("OLLAMA_HOST", self._where, "ollama")
        )

    def pulled(self) -> list[str]:
        try:
            response = self._http.request("GET", ollama.endpoint(self._url, "tags"))
        except NeverSent as error:
            raise Unreachable(
                f"Ollama is not running at {self._where}.",
                details=[] if "refused" in error.message else [error.message],
                cure=f"Start it with: {self._program} serve\nIf it runs elsewhere, {_OTHER_ADDRESS}.",
            ) from None
        if not response.ok and response.status != 404:
            raise _rejection(response)
        models = _field(response, "models")
        if not isinstance(models, list):
            raise Unreadable(
                f"The server at {self._where} is not Ollama: it has no list of models.",
                details=[f'HTTP {response.status}: "{shorten(response.text)}"'],
                cure=f'For an OpenAI-style server, set model.kind = "openai". For Ollama, {_OTHER_ADDRESS}.',
            )
        return sorted(str(model.get("name")) for model in models if isinstance(model, dict))

    def check_model(self, name: str, pulled: list[str]) -> None:
        """Ollama is asked, since it has its own rules for case, tags and registries in a name."""
        response = self._http.request("POST", ollama.endpoint(self._url, "show"), json={"model": name})
        if response.status == 404:
            raise Broken(
                f'Ollama at {self._where} has not pulled the model "{name}".',
                details=[f"It has {join(pulled) or 'no models'}."],
                cure=f"Pull it with: {self._program} pull {typed([name])}",
            )
        if not response.ok:
            raise _rejection(response)
        abilities = _field(response, "capabilities")
        if isinstance(abilities, list) and "completion" not in abilities:
            raise Broken(f'The model "{name}" cannot chat.', cure='Name another in "model.model".')


def _field(response: Response, key: str) -> Any:
    try:
        body = response.json()
    except Unreadable:
        return None
    return body.get(key) if isinstance(body, dict) else None
