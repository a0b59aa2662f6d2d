"""What is asked of a model and what it answers, in the same terms for every protocol."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from hubspec.conversation import PromptEntry, Tokens, ToolCall

Json = dict[str, Any]

SAMPLING = ("temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty")
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "num_predict")
GARBLED = "(not a JSON object)"
"""The one key of an earlier call's arguments that could not be read. Its value is what came instead."""
_PIECES = 3
"""How many pieces a streamed text has: enough that a target must join them, and few enough to be quick."""


@dataclass(frozen=True, slots=True)
class Prompt:
    model: str
    entries: tuple[PromptEntry, ...]
    functions: tuple[Json, ...] = ()
    """The tools on offer, each with its name, description and parameters."""
    schema: Json | None = None
    """The JSON Schema that the answer must fit; empty for any JSON."""
    schema_name: str = ""
    stream: bool = False
    sampling: Json = field(default_factory=dict)
    """Those of `SAMPLING`, and `max_tokens`."""
    must_call: Json | None = None
    """One of `functions`, if the request rules out an answer in words."""
    choices: int = 1
    protocol: str = ""
    body: Json = field(default_factory=dict)
    """For a target's request: as it came, to pass on to a real model that speaks the same `protocol`."""

    @property
    def text(self) -> str:
        return "\n\n".join(entry.text for entry in self.entries)

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(str(function.get("name")) for function in self.functions)

    @property
    def called(self) -> tuple[str, ...]:
        """The tools that the model has called since the user last spoke."""
        recent = list(takewhile(lambda entry: entry.role != "user", reversed(self.entries)))
        return tuple(call.name for entry in reversed(recent) for call in entry.tool_calls)


@dataclass(frozen=True, slots=True)
class Completion:
    """What a model said, as we read it."""

    text: str
    """What the user would see: a leading <think> block is moved to `thinking`."""
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    raw: Any = None
    """The JSON body, or the list of a stream's JSON pieces."""
    finish_reason: str = ""
    """In the server's words; "length" means that a token limit cut it short."""
    written: str = ""
    """The text as the model wrote it, <think> block and all."""
    tokens: Tokens | None = None

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in ("length", "max_tokens")


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    """What the stand-in is to say."""

    text: str = ""
    thinking: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False
    """By a token limit."""
    status: int = 200
    """With any other status, `text` is the error's message."""
    delay: float = 0
    hangs: bool = False
    tokens: Tokens | None = None
    """As a real model counted them."""

    @property
    def is_error(self) -> bool:
        return self.status != 200

    def pieces(self) -> list[str]:
        """Its text as a stream sends it."""
        words = re.findall(r"\s*\S+|\s+", self.text)
        size = len(words) // _PIECES + 1
        return ["".join(words[start : start + size]) for start in range(0, len(words), size)]

    def usage(self, prompt: Prompt) -> Tokens:
        """A real model's counts, or else the numbers of words."""
        return self.tokens or Tokens(len(prompt.text.split()), len(self.text.split()))


def bearer(api_key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {api_key}"} if api_key else {}


def chat_request(prompt: Prompt, messages: Iterable[Json]) -> Json:
    """The part of a request that Ollama and OpenAI write alike."""
    body = {"model": prompt.model, "messages": list(messages), "stream": prompt.stream}
    tools = [{"type": "function", "function": each} for each in prompt.functions]
    return body | ({"tools": tools} if tools else {})


def assistant_says(content: str, **extras: Any) -> Json:
    """A message of an answer, which Ollama and OpenAI write alike."""
    return {"role": "assistant", "content": content} | {key: value for key, value in extras.items() if value}


def stream_of(answer: ModelAnswer, thinking_key: str, calls: list[Json]) -> list[Json]:
    return [
        *([assistant_says("", **{thinking_key: answer.thinking})] if answer.thinking else []),
        *map(assistant_says, answer.pieces()),
        *([assistant_says("", tool_calls=calls)] if calls else []),
    ]
