"""What is asked of a model and what it answers, in the same terms for every protocol."""

import re
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal, Self

from hubspec.conversation import PromptEntry, Tokens, ToolCall

Json = dict[str, Any]
ToolChoice = Literal["auto", "none", "any", "named"]

SAMPLING = ("temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty")
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "num_predict", "max_output_tokens")
# Finish reasons, as OpenAI and the servers that imitate it spell them.
FAILED = {"error", "content_filter", "safety", "recitation", "abort", "insufficient_system_resource"}
CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
CALLED = {"tool_calls", "function_call", "tool_use"}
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
    headers: Mapping[str, str] = field(default_factory=dict)
    """Those that go on with `body`, since they change what it means."""
    tool_choice: ToolChoice = "auto"
    built_in_tools: tuple[str, ...] = ()
    """Tools that the vendor defines, such as a web search. Another protocol has no words for them."""
    originals: Mapping[str, "Completion"] = field(default_factory=dict)
    """A real model's earlier answers, each by the id of its first call. It wants their signatures back."""

    @property
    def text(self) -> str:
        return "\n\n".join(entry.text for entry in self.entries)

    @property
    def system(self) -> str:
        return "\n\n".join(entry.text for entry in self.entries if entry.role == "system")

    def original_of(self, entry: PromptEntry) -> Json:
        said = self.originals.get(entry.tool_calls[0].id) if entry.tool_calls else None
        return said.whole if said and said.tool_calls == entry.tool_calls else {}

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(str(function.get("name")) for function in self.functions)

    @property
    def called(self) -> tuple[str, ...]:
        """The tools that the model has called since the user last spoke."""
        return tuple(call.name for entry in self.entries[self.asked + 1 :] for call in entry.tool_calls)

    @property
    def asked(self) -> int:
        """The place of the user's last entry. ADK tells an agent of the others' work in the user's role."""
        said = (i for i, each in enumerate(self.entries) if each.role == "user")
        return max((i for i in said if not self.entries[i].text.startswith("For context:")), default=-1)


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
    whole: Json = field(default_factory=dict)
    """The answer in its protocol's own form, in one piece also if it came as a stream."""

    @property
    def cut_off(self) -> bool:
        return self.finish_reason.lower() in CUT_OFF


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
    hands_over_to: str = ""
    """It stands for a call of whichever function on offer does that."""
    tokens: Tokens | None = None
    """As a real model counted them."""
    original: Completion | None = field(default=None, compare=False)
    """What a real model said, if it speaks the target's protocol."""

    @property
    def is_error(self) -> bool:
        return self.status != 200

    @property
    def untouched(self) -> Json:
        """The real model's own body, with all that we have no terms for. Empty if a fault has changed it."""
        said = self.original
        return said.whole if said and (said.written, said.tool_calls) == (self.text, self.tool_calls) else {}

    def with_ids(self) -> Self:
        """Each tool call has an id: a real model's own, or else a new one."""
        calls = (replace(call, id=call.id or new_id("call")) for call in self.tool_calls)
        return replace(self, tool_calls=tuple(calls))

    def usage(self, prompt: Prompt) -> Tokens:
        """A real model's counts, or else the numbers of words."""
        return self.tokens or Tokens(len(prompt.text.split()), len(self.text.split()))


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"


def pieces(text: str) -> list[str]:
    """`text` as a stream sends it."""
    words = re.findall(r"\s*\S+|\s+", text)
    size = len(words) // _PIECES + 1
    return ["".join(words[start : start + size]) for start in range(0, len(words), size)]


def without_empty(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def renamed(options: Json, names: Mapping[str, str | None]) -> Json:
    """`options` under a protocol's own names, without those that it names None."""
    return {name: value for key, value in options.items() if (name := names.get(key, key))}


def function(name: Any, description: Any, parameters: Any) -> Json:
    """One of a prompt's `functions`."""
    return without_empty(name=name, description=description, parameters=parameters)


def turns(prompt: Prompt, write: Callable[[PromptEntry], list[Json]]) -> list[tuple[bool, list[Json]]]:
    """For a protocol with only two sides, which take turns: whether it is the model's, and its parts."""
    said = (entry for entry in prompt.entries if entry.role != "system")
    parts = ((entry.role == "assistant", part) for entry in said for part in write(entry))
    return [(side, [part for _, part in turn]) for side, turn in groupby(parts, key=lambda each: each[0])]


def bearer(api_key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {api_key}"} if api_key else {}


def chat_request(prompt: Prompt, messages: Iterable[Json]) -> Json:
    """The part of a request that Ollama and OpenAI write alike."""
    body = {"model": prompt.model, "messages": list(messages), "stream": prompt.stream}
    tools = [{"type": "function", "function": each} for each in prompt.functions]
    return body | ({"tools": tools} if tools else {})


def assistant_says(content: str, **extras: Any) -> Json:
    """A message of an answer, which Ollama and OpenAI write alike."""
    return {"role": "assistant", "content": content} | without_empty(**extras)


def stream_of(answer: ModelAnswer, thinking_key: str, calls: list[Json]) -> list[Json]:
    return [
        *([assistant_says("", **{thinking_key: answer.thinking})] if answer.thinking else []),
        *map(assistant_says, pieces(answer.text)),
        *([assistant_says("", tool_calls=calls)] if calls else []),
    ]
