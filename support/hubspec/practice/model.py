"""The model behind every agent: Ollama's streamed /api/chat."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import httpx

from hubspec.practice.wire import Json, objects_at, text_at, unless_empty

LONGEST_REPLY = 1_000_000

_ERROR_CODES = {404: "provider_unavailable", 429: "rate_limit"}


class ModelFailure(Exception):
    def __init__(self, cause: str, code: str = "provider_error") -> None:
        super().__init__(cause)
        self.code = code
        self.retryable = code != "provider_unavailable"


@dataclass
class Completion:
    text: str = ""
    tool_calls: list[Json] = field(default_factory=list)
    reason: str = ""
    """Why it ended, such as "stop" or "length"."""


class Model:
    def __init__(self, url: str, name: str, timeout: float) -> None:
        """`timeout` is how long the model may be silent, before its reply or in the middle of it."""
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"The model's URL must start with http:// or https://, but is {url!r}.")
        self.name = name
        self._timeout = timeout
        self._client = httpx.AsyncClient(
            base_url=url,
            timeout=timeout,
            trust_env=False,
            # Loading the certificates is a good part of start-up, and plain HTTP has no use for them.
            verify=not url.startswith("http://"),
            # A fresh connection for each call cannot have been closed by the other side while idle.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    async def complete(
        self, entries: Sequence[Json], tools: Sequence[Json], on_text: Callable[[str], None]
    ) -> Completion:
        body = {"model": self.name, "messages": entries, "stream": True} | unless_empty(tools=tools)
        headers = {"Content-Type": "application/json"}
        request = self._client.stream("POST", "/api/chat", content=json.dumps(body), headers=headers)
        try:
            async with request as response:
                return await _read(response, on_text)
        except httpx.TimeoutException:
            cause = f"the model timed out before completion, after {self._timeout:g} s of silence"
            raise ModelFailure(cause, "timeout") from None
        except httpx.HTTPError as error:
            raise ModelFailure(f"the connection to the model failed ({type(error).__name__})") from None


async def _read(response: httpx.Response, on_text: Callable[[str], None]) -> Completion:
    if response.status_code != 200:
        await response.aread()
        cause = f"the model answered {response.status_code}: {response.text[:300].strip()}"
        raise ModelFailure(cause, _ERROR_CODES.get(response.status_code, "provider_error"))
    completion = Completion()
    unfinished = b""
    # Not aiter_lines(), which also breaks at U+2028 and others that JSON allows inside a string.
    async for data in response.aiter_bytes():
        *lines, unfinished = (unfinished + data).split(b"\n")
        if any(_add_line(line, completion, on_text) for line in lines if line.strip()):
            return completion
        if len(completion.text) + len(unfinished) > LONGEST_REPLY:
            raise ModelFailure(f"the model's reply is longer than {LONGEST_REPLY} characters")
    if unfinished.strip() and _add_line(unfinished, completion, on_text):
        return completion
    raise ModelFailure("the model's stream ended before its last line")


def _add_line(line: bytes, completion: Completion, on_text: Callable[[str], None]) -> bool:
    """Add one line of the stream to the completion, and tell whether it was the last."""
    try:
        chunk = json.loads(line)
    except ValueError:
        chunk = None
    if not isinstance(chunk, dict) or "error" in chunk:
        raise ModelFailure(f"the model sent {line[:300].decode(errors='replace')}")
    if text := text_at(chunk, "message", "content"):
        completion.text += text
        on_text(text)
    completion.tool_calls += objects_at(chunk.get("message"), "tool_calls")
    completion.reason = text_at(chunk, "done_reason")
    return bool(chunk.get("done"))
