"""Ask a model for one JSON object of a given shape: how hubspec calls the judge and the simulated user."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from hubspec.conversation import PromptEntry
from hubspec.errors import Unreadable
from hubspec.net.http import Http, Response
from hubspec.net.statuses import rejection
from hubspec.profiles import HelperModel
from hubspec.protocols import anthropic, ollama, openai
from hubspec.protocols.forms import Completion, Json, Prompt

_MOST_TOKENS = 4096
"""Room for a reasoning model to think before its few lines of answer."""

_PROTOCOLS = {"openai": openai, "ollama": ollama, "anthropic": anthropic}
_CODE_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class JsonQuestion:
    instructions: str
    text: str
    schema: Json
    steady: bool = False
    """Ask for the likeliest answer, not for a sample."""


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
        headers = self._protocol.headers(settings.api_key)
        self._http = Http(f"the {table.replace('_', ' ')}", timeout=timeout, headers=headers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def ask(self, question: JsonQuestion) -> JsonAnswer:
        response = self._post(question)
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

    def _post(self, question: JsonQuestion) -> Response:
        sampling = {"temperature": 0} if question.steady and self._takes_temperature else {}
        response = self._http.request("POST", self._url, json=self._request_for(question, sampling))
        # Hosted reasoning models refuse any temperature. Nothing was answered, so this is no second chance.
        if sampling and response.status == 400 and "temperature" in response.text:
            self._takes_temperature = False
            return self._post(question)
        return response

    def _request_for(self, question: JsonQuestion, sampling: Json) -> Json:
        kind = self._settings.kind
        entries = (PromptEntry("system", question.instructions), PromptEntry("user", question.text))
        limit = (
            {} if kind == "openai" else {"max_tokens": _MOST_TOKENS}
        )  # its servers name that limit variously
        prompt = Prompt(self._settings.model, entries, schema=question.schema, sampling=limit | sampling)
        # Or else Ollama silently drops what does not fit, and half a text is judged.
        return {**self._protocol.write_request(prompt), **({"truncate": False} if kind == "ollama" else {})}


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
    """Never a part of the text: an object quoted in prose may come from the very reply being judged."""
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
