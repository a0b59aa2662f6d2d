"""From the events of a thread's runs to pieces.

Calls and results count wherever they happen. Words count only if they are in the thread when the run ends:
the stream also carries those of routers, of agents used as tools, and of drafts that a guard removes.
"""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hubspec.conversation import ToolCall, ToolResult
from hubspec.conversation.agent_names import agent_named
from hubspec.errors import Unreadable
from hubspec.net.streams import ServerEvent
from hubspec.protocols.forms import CUT_OFF, FAILED, Json
from hubspec.protocols.parsing import text_of, token_counts, tool_call
from hubspec.targets.pieces import Answer, Piece, cut_stream, unknown_event

_UNUSED = {"metadata", "values", "custom", "debug", "events", "tasks", "checkpoints", "feedback", "end"}
_ROLES = {"ai": "ai", "assistant": "ai", "AIMessageChunk": "ai", "tool": "tool"}


@dataclass
class _Draft:
    key: str
    agent: str
    text: str = ""


class Reader:
    """One for each thread, since updates repeat the messages of earlier runs."""

    def __init__(self, agents: Sequence[str]) -> None:
        self.open_calls: dict[str, ToolCall] = {}
        self._agents = agents
        self._seen: set[tuple[str | None, str]] = set()
        """Calls and results, by the id of the message and that of the call."""
        self._counted: set[str] = set()
        self._settled: list[str] = []
        """The replies of earlier runs: the id of each, or its text where the graph gives no ids."""
        self.begin_run()

    def begin_run(self) -> None:
        self.has_failed = self._is_paused = False
        self._drafts: dict[str, _Draft] = {}
        self._updated: set[str] = set()
        """The ids and texts of the messages that the outermost graph's nodes have written."""
        self._said_in: dict[tuple[str, ...], list[Json]] = {}
        self._said_before_pause: list[Json] = []

    def read(self, event: ServerEvent) -> Iterator[Piece]:
        mode, *namespace = event.name.split("|")
        if mode == "error":
            self.has_failed = True
            self._settled += filter(None, self._updated)
            error = event.json()
            words = [str(error[key]) for key in ("error", "message") if key in error]
            yield Answer(": ".join(words) or event.data, is_error=True, raw=error)
        elif mode == "messages":
            message, metadata = event.json()
            yield from self._streamed(message, metadata, namespace)
        elif mode == "updates":
            for node, update in (event.json() or {}).items():
                if node == "__interrupt__":
                    self._is_paused = True
                    self._said_before_pause += self._said_in.pop(tuple(namespace), [])
                else:
                    for message in _messages_in(update):
                        yield from self._written(message, namespace, node)
        elif mode not in _UNUSED:
            raise unknown_event(event.name)

    def settle(self, state: Json) -> Iterator[Piece]:
        """The stream has no last event, so only the thread's state tells whether all of it came."""
        if state["next"] and not self._is_paused:
            raise cut_stream("the run had ended")
        if not isinstance(state["values"], dict) or "messages" not in state["values"]:
            raise Unreadable('The graph\'s state has no "messages", so hubspec cannot find its replies.')
        earlier, replies = list(self._settled), []
        for message in _messages_in(state["values"]["messages"]):
            if (name := _name(message)) in earlier:
                earlier.remove(name)
            elif message["type"] == "ai" and name:
                replies.append(message)
        if replies and not self._updated & {replies[-1].get("id"), _text(replies[-1])}:
            raise cut_stream("the run had ended")
        # A subgraph that waits for me has not yet given the thread what it said.
        waiting = {_name(each): each for each in self._said_before_pause if _name(each) not in self._settled}
        for message in (
            *replies,
            *(each for name, each in waiting.items() if name not in map(_name, replies)),
        ):
            self._settled.append(_name(message))
            yield from self._reply(message)
        yield from (
            Answer("", agent=each.agent, key=each.key, is_withdrawn=True) for each in self._drafts.values()
        )

    def _streamed(self, message: Json, metadata: Json, namespace: list[str]) -> Iterator[Piece]:
        if _ROLES.get(message["type"]) != "ai" or _name(message) in self._settled:
            return
        name = message.get("name") or metadata.get("lc_agent_name")
        yield from self._draft(message, name or self._agent_at(namespace, metadata.get("langgraph_node", "")))
        yield from self._tokens(message)

    def _written(self, message: Json, namespace: list[str], node: str) -> Iterator[Piece]:
        identifier = message.get("id")
        if message["type"] == "tool":
            call = message["tool_call_id"]
            if self._is_new(identifier, call):
                self.open_calls.pop(call, None)
                text, failed = text_of(message["content"]), message.get("status") == "error"
                yield ToolResult(call, text, failed, message.get("name") or "")
            return
        if namespace:
            self._said_in.setdefault(tuple(namespace), []).append(message)
        else:
            self._updated |= {identifier or "", _text(message)}
        agent = message.get("name") or self._agent_at(namespace, node)
        is_known = identifier in self._drafts or identifier in self._settled
        if not is_known and _text(message) not in (each.text for each in self._drafts.values()):
            yield from self._draft(message, agent)
        if identifier not in self._counted:
            yield from self._tokens(message)
        for each in message.get("tool_calls") or ():
            call = replace(tool_call(each["name"], each["args"], each["id"]), agent=agent)
            if self._is_new(identifier, f"call {call.id}") and call.id not in self.open_calls:
                self.open_calls[call.id] = call
                yield call

    def _draft(self, message: Json, agent: str) -> Iterator[Answer]:
        text, thinking = _text(message), _thinking(message)
        if text or thinking:
            key = message.get("id") or uuid.uuid4().hex
            draft = self._drafts.setdefault(key, _Draft(key, agent))
            draft.text += text
            yield Answer(text, thinking, is_draft=True, agent=draft.agent, key=key)

    def _reply(self, message: Json) -> Iterator[Answer]:
        text, about = _text(message), message.get("response_metadata") or {}
        reason = str(about.get("finish_reason") or about.get("stop_reason")).lower()
        if text or not (message.get("tool_calls") or reason in FAILED):
            # A node may copy what its model said into a message with another id.
            alike = (each for each in self._drafts.values() if each.text == text)
            draft = self._drafts.get(message.get("id") or "") or next(alike, None)
            draft = (
                self._drafts.pop(draft.key) if draft else _Draft(uuid.uuid4().hex, message.get("name") or "")
            )
            cut_off = reason in CUT_OFF
            yield Answer(
                text, _thinking(message), raw=message, cut_off=cut_off, agent=draft.agent, key=draft.key
            )
        if reason in FAILED:
            yield Answer(f'The answer ended with the finish reason "{reason}".', is_error=True, raw=message)

    def _tokens(self, message: Json) -> Iterator[Piece]:
        if tokens := token_counts(message.get("usage_metadata"), "input_tokens", "output_tokens"):
            self._counted.add(message.get("id") or "")
            yield tokens

    def _is_new(self, message: str | None, call: str) -> bool:
        """Some models give all their calls one id, and a message may get its own only once it is stored."""
        is_new = not self._seen & {(message, call), (None, call)}
        self._seen.add((message, call))
        return is_new

    def _agent_at(self, namespace: list[str], node: str) -> str:
        nodes = [*(each.partition(":")[0] for each in namespace), node]
        return next(filter(None, (agent_named(each, self._agents) for each in reversed(nodes))), "")


def _messages_in(value: Any, is_listed: bool = False) -> Iterator[Json]:
    """The agents' and the tools' messages. A node may write them under any key, and in short forms."""
    if isinstance(value, list):
        if is_listed and len(value) == 2 and value[0] in ("ai", "assistant"):
            yield {"type": "ai", "content": value[1]}
        else:
            for each in value:
                yield from _messages_in(each, is_listed)
    elif isinstance(value, dict):
        role = value.get("type") or value.get("role")
        if not (isinstance(role, str) and "content" in value):
            for key, each in value.items():
                yield from _messages_in(each, key == "messages")
        elif _ROLES.get(role) == "ai" or (role == "tool" and "tool_call_id" in value):
            yield value | {"type": _ROLES[role]}


def _name(message: Json) -> str:
    return message.get("id") or _text(message)


def _text(message: Json) -> str:
    """The supervisor library puts words of its own into a worker's mouth to hand back."""
    return (
        ""
        if (message.get("response_metadata") or {}).get("__is_handoff_back")
        else text_of(message["content"])
    )


def _thinking(message: Json) -> str:
    blocks = message["content"] if isinstance(message["content"], list) else ()
    thoughts = [each.get("thinking") or each.get("reasoning") for each in blocks if isinstance(each, dict)]
    thoughts.append((message.get("additional_kwargs") or {}).get("reasoning_content"))
    return "".join(each for each in thoughts if isinstance(each, str))
