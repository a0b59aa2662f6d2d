"""Ask a model for one JSON object of a given shape: how hubspec calls the judge and the simulated user."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from hubspec.conversation import PromptEntry
from hubspec.errors import Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.rate_limits import RateLimit
from hubspec.net.statuses import rejection
from hubspec.profiles import HelperModel
from hubspec.protocols import anthropic, ollama, openai
from hubspec.protocols.forms import Completion, Json, Prompt

_MOST_TOKENS = 4096
"""Room for a reasoning model to think before its few lines of answer."""

_PROTOCOLS = {"openai": openai, "ollama": ollama, "anthropic": anthropic}
_ABOUT_THE_FORMAT = re.compile(
    r"response.?format|json.?(schema|object|mode)|structured.?output", re.IGNORECASE
)
_CODE_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class JsonAnswer:
    fields: Json
    """Empty unless the model's whole answer, after any thinking, was one JSON object."""
    raw: str
    cut_off: bool


class ModelClient:
    """`table` is where the profile describes the model, such as "judge"."""

    def __init__(self, table: str, settings: HelperModel, *, timeout: float) -> None:
        self._table, self._settings, self._protocol = table, settings, _PROTOCOLS[settings.kind]
        self._url = self._protocol.endpoint(settings.url or self._protocol.DEFAULT_URL)
        self._takes_temperature = True
        self._formats_refused = 0
        self._http = Http(
            f"the {table.replace('_', ' ')}",
            timeout=timeout,
            headers=self._protocol.headers(settings.api_key) | settings.headers,
            patience=timeout,
            table=table,
            keep_alive=settings.keep_alive,
            pace=RateLimit(table, settings.requests_per_minute).wait,
        )

    def close(self) -> None:
        self._http.close()

    def ask(self, instructions: str, text: str, schema: Json, *, likeliest: bool = False) -> JsonAnswer:
        """With `likeliest`, the answer is asked for at temperature 0, and is not a sample."""
        entries = (PromptEntry("system", instructions), PromptEntry("user", text))
        response = self._post(Prompt(self._settings.model, entries, schema=schema), likeliest)
        if not response.ok:
            where = f"under [{self._table}] in the profile"
            raise rejection(response, credentials=f'"api_key" {where}', address=f'"model" and "url" {where}')
        body = response.json()
        try:
            completion = self._protocol.read_completion(body)
        except Unreadable as error:
            raise Unreadable(
                f"{response.source} gave no answer that can be read.",
                details=[error.message],
                cure=f'Check "kind" and "url" under [{self._table}] in the profile.',
            ) from None
        return _answer(completion)

    def _post(self, prompt: Prompt, likeliest: bool) -> Response:
        kind = self._settings.kind
        # OpenAI-style servers do not agree on the name of the token limit, so they are sent none.
        limit = {} if kind == "openai" else {"max_tokens": _MOST_TOKENS}
        temperature = {"temperature": 0} if likeliest and self._takes_temperature else {}
        # A schema, then any JSON, then no format at all: the instructions describe the answer too.
        schema = (prompt.schema, {}, None)[refused := self._formats_refused]
        body = self._protocol.write_request(replace(prompt, schema=schema, sampling=limit | temperature))
        if kind == "ollama":
            body["truncate"] = False  # or Ollama silently drops what does not fit, and half a text is judged
        elif kind == "openai":
            del body["stream"]  # no stream is the default there
        response = self._http.request("POST", self._url, json=self._with_own_body(body))
        # Hosted reasoning models refuse any temperature. They gave no verdict, so asking again is fair.
        if temperature and response.status == 400 and "temperature" in response.text:
            self._takes_temperature = False
            return self._post(prompt, likeliest)
        is_refusal = response.status in (400, 422, 500, 501) and _ABOUT_THE_FORMAT.search(response.text)
        if is_refusal and "response_format" in body:
            self._formats_refused = refused + 1
            return self._post(prompt, likeliest)
        return response

    def _with_own_body(self, body: Json) -> Json:
        """The profile's `body` wins, but not over the question. Ollama's "options" are merged."""
        own = {key: value for key, value in self._settings.body.items() if key not in ("messages", "stream")}
        if isinstance(own.get("options"), dict):
            own["options"] = body.get("options", {}) | own["options"]
        return body | own


def _answer(completion: Completion) -> JsonAnswer:
    raw, text = completion.written, completion.text.strip()
    cut_off = completion.cut_off
    if len(completion.tool_calls) == 1:
        fields = completion.tool_calls[0].arguments
        return JsonAnswer({} if cut_off else fields, raw + json.dumps(fields, ensure_ascii=False), cut_off)
    # Some servers put the opening <think> into the prompt, so the answer holds only the closing one.
    after_thought = text.rpartition("</think>")[2]
    return JsonAnswer(_json_object(text) or _json_object(after_thought), raw, cut_off)


def _json_object(text: str) -> Json:
    """The whole text must be the object: one quoted in prose may come from the very reply being judged."""
    fenced = _CODE_FENCE.fullmatch(text.strip())
    try:
        value = json.loads(fenced[1] if fenced else text, strict=False, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("two answers in one")
    return dict(pairs)
