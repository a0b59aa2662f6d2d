"""Ask a model for one JSON object of a given shape: how hubspec calls the judge and the simulated user."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from hubspec.errors import Broken, Unreadable
from hubspec.models import ollama_wire, openai_wire
from hubspec.models.completion import Completion, assemble, checked, error_text, tables, text_of, tool_call
from hubspec.models.http import Http, Response
from hubspec.profiles import HelperModel
from hubspec.text.wording import shorten

_MOST_TOKENS = 4096
"""Room for a reasoning model to think before its few lines of answer."""

_CODE_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    instructions: str
    text: str
    schema: Json
    steady: bool = False
    """Ask for the likeliest answer, not for a sample."""


@dataclass(frozen=True, slots=True)
class Answer:
    fields: Json
    """Empty unless the model's whole answer, after any thinking, was one JSON object."""
    raw: str
    cut_off: bool


class ModelClient:
    """`table` is where the profile describes the model, such as "judge"."""

    def __init__(self, table: str, settings: HelperModel, *, timeout: float) -> None:
        self._table, self._settings, self._dialect = table, settings, _DIALECTS[settings.kind]
        self._url = self._dialect.endpoint(settings.url)
        self._takes_temperature = True
        headers = self._dialect.headers(settings.api_key)
        self._http = Http(f"the {table.replace('_', ' ')}", timeout=timeout, headers=headers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def ask(self, question: Question) -> Answer:
        response = self._post(question)
        if not response.ok:
            raise self._refusal(response)
        body = response.json()
        try:
            completion = self._dialect.read(body)
        except Unreadable as error:
            raise Unreadable(
                f"{response.source} gave no answer that can be read.",
                details=[error.message],
                cure=f'Check "kind" and "url" under [{self._table}] in the profile.',
            ) from None
        return _answer(completion)

    def _post(self, question: Question) -> Response:
        sampling = {"temperature": 0} if question.steady and self._takes_temperature else {}
        body = {"model": self._settings.model, **self._dialect.body(question, sampling)}
        response = self._http.request("POST", self._url, json=body)
        # Hosted reasoning models refuse any temperature. Nothing was answered, so this is no second chance.
        if sampling and response.status == 400 and "temperature" in response.text:
            self._takes_temperature = False
            return self._post(question)
        return response

    def _refusal(self, response: Response) -> Broken:
        try:
            reason = error_text(response.json()) or response.text
        except Unreadable:
            reason = response.text
        keys = {401: '"api_key"', 403: '"api_key"', 404: '"model" and "url"'}.get(response.status)
        return Broken(
            f'{response.source} answered HTTP {response.status}: "{shorten(reason, 300)}".',
            cure=f"Check {keys} under [{self._table}] in the profile." if keys else "",
        )


def _answer(completion: Completion) -> Answer:
    raw, text = completion.written, completion.text.strip()
    cut_off = completion.finish_reason in ("length", "max_tokens")
    if len(completion.tool_calls) == 1:
        fields = completion.tool_calls[0].arguments
        return Answer({} if cut_off else fields, raw + json.dumps(fields, ensure_ascii=False), cut_off)
    # Some servers put the opening <think> into the prompt, so the answer holds only the closing one.
    after_thought = text.rpartition("</think>")[2]
    return Answer(_json_object(text) or _json_object(after_thought), raw, cut_off)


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


@dataclass(frozen=True)
class _Dialect:
    default_url: str
    path: str
    headers: Callable[[str], dict[str, str]]
    body: Callable[[Question, Json], Json]
    read: Callable[[Any], Completion]

    def endpoint(self, url: str | None) -> str:
        """The profile may give the server, its /v1, or the whole endpoint."""
        address = urlsplit(url or self.default_url)
        base = address.path.rstrip("/")
        if self.path == "/chat/completions":
            base = base.removesuffix(self.path) if base else "/v1"
        else:
            base = base.removesuffix(self.path).removesuffix("/v1")
        return address._replace(path=base + self.path).geturl()


def _bearer(api_key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {api_key}"} if api_key else {}


def _messages(question: Question) -> list[Json]:
    return [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.text}]


def _openai_body(question: Question, sampling: Json) -> Json:
    shape = {"name": "answer", "strict": True, "schema": question.schema}
    return {
        "messages": _messages(question),
        "response_format": {"type": "json_schema", "json_schema": shape},
        **sampling,
    }


def _ollama_body(question: Question, sampling: Json) -> Json:
    return {
        "messages": _messages(question),
        "format": question.schema,
        "stream": False,
        "truncate": False,  # or Ollama silently drops what does not fit, and half a text is judged
        "options": {"num_predict": _MOST_TOKENS, **sampling},
    }


def _anthropic_headers(api_key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01", **({"x-api-key": api_key} if api_key else {})}


def _anthropic_body(question: Question, sampling: Json) -> Json:
    return {
        "system": question.instructions,
        "messages": [{"role": "user", "content": question.text}],
        "max_tokens": _MOST_TOKENS,
        "tools": [{"name": "answer", "description": "Give your answer.", "input_schema": question.schema}],
        "tool_choice": {"type": "tool", "name": "answer"},
        **sampling,
    }


def _read_anthropic(body: Any) -> Completion:
    blocks = tables(checked(body).get("content"), '"content"')
    calls = [tool_call(b.get("name"), b.get("input")) for b in blocks if b.get("type") == "tool_use"]
    return assemble(text_of(blocks), "", calls, body, body.get("stop_reason"))


_DIALECTS = {
    "openai": _Dialect(
        "https://api.openai.com/v1", "/chat/completions", _bearer, _openai_body, openai_wire.read_completion
    ),
    "ollama": _Dialect(
        "http://127.0.0.1:11434", "/api/chat", _bearer, _ollama_body, ollama_wire.read_completion
    ),
    "anthropic": _Dialect(
        "https://api.anthropic.com", "/v1/messages", _anthropic_headers, _anthropic_body, _read_anthropic
    ),
}
