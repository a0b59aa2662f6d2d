"""What every bot has in common that answers one request with one reply, as Assistant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from hubspec.conversation import Kind, Message, Role, ToolCall
from hubspec.errors import Broken, Unreachable
from hubspec.models.http import Response
from hubspec.targets.background import in_background
from hubspec.targets.capabilities import Room, Setting
from hubspec.targets.driver import Session, Visit
from hubspec.text.thinking import split_thinking
from hubspec.text.wording import duration, shorten

AGENT = "Assistant"

LONGEST_REQUEST = 3600
"""The step that waits sets the real limit, and may raise it with `within`; this ends a forgotten request."""

_CURES = {
    401: "Check the key or login in the profile.",
    403: "Check the key or login in the profile.",
    404: "Check the url and the model in the profile.",
    429: "It is limiting requests: run fewer at once, or raise its limit.",
}


@dataclass(frozen=True)
class Answer:
    text: str
    thinking: str = ""
    tool_calls: Sequence[ToolCall] = ()
    is_error: bool = False
    """The bot says that it could not answer; `text` is how it says so."""
    raw: Any = None


Ask = Callable[[Sequence[Message]], Answer]
"""Makes one request, given the conversation up to and including the message to answer."""


def rejection(response: Response) -> Broken:
    """For an HTTP error that says nothing about the conversation."""
    body = f": {shorten(response.text)}" if response.text.strip() else "."
    return Broken(
        f"{response.source} answered HTTP {response.status}{body}", cure=_CURES.get(response.status, "")
    )


class RequestRoom:
    """Each request runs in a thread, so that the deadline is that of the step that waits for it."""

    sees_thinking = True

    def __init__(self, visit: Visit, name: str, ask: Ask) -> None:
        self.unanswered: list[Message] = []
        self._visit, self._name, self._ask = visit, name, ask
        self._messages: list[Message] = []
        self._arrived: list[tuple[Message, Message | Exception]] = []

    def send(self, text: str, *, to: Sequence[str], setting: Setting) -> Message:
        return self.post("Me", text)

    def post(self, speaker: str, text: str, **metadata: Any) -> Message:
        history = self.read()
        number = f"{self._name}-{len(history) + 1}"
        question = Message(number, speaker, Role.USER, text, channel=self._name, metadata=metadata)
        self._add(question)
        self.unanswered.append(question)
        in_background(partial(self._request, list(self._messages)))
        return question

    def read(self) -> Sequence[Message]:
        while self._arrived:
            question, outcome = self._arrived.pop(0)
            self.unanswered.remove(question)
            if isinstance(outcome, Exception):
                raise outcome
            self._add(outcome)
        return self._messages

    def explain_silence(self) -> None:
        if self.unanswered:
            limit = duration(self._visit.timeouts.reply)
            raise Unreachable(
                f"The target took the request, but had not answered after {limit}.",
                cure="If it is only slow, raise timeouts.reply in the profile.",
            )

    def _add(self, message: Message) -> None:
        self._messages.append(message)
        self._visit.record(message)

    def _request(self, history: Sequence[Message]) -> None:
        question = history[-1]
        try:
            self._arrived.append((question, self._as_message(self._ask(history), question)))
        except Exception as error:  # raised again in the step that reads
            self._arrived.append((question, error))
        self._visit.pulse.beat()

    def _as_message(self, answer: Answer, question: Message) -> Message:
        text, thoughts = split_thinking(answer.text)
        return Message(
            id=f"{question.id}-reply",
            speaker=AGENT,
            role=Role.AGENT,
            text=text,
            kind=Kind.ERROR if answer.is_error else Kind.CHAT,
            channel=self._name,
            reply_to=question.id,
            thinking="\n".join(filter(None, (answer.thinking, thoughts))),
            tool_calls=tuple(answer.tool_calls),
            raw=answer.raw,
        )


class SingleAgentSession(Session):
    """`open_room` is given a fresh name for each conversation."""

    def __init__(self, visit: Visit, open_room: Callable[[str], RequestRoom]) -> None:
        self._visit, self._open_room = visit, open_room
        self._rooms: list[RequestRoom] = []

    def agents(self) -> Sequence[str]:
        return [AGENT]

    def open(self, agents: Sequence[str], *, private: bool) -> Room:
        self._rooms.append(self._open_room(f"{self._visit.name}-{len(self._rooms) + 1}"))
        return self._rooms[-1]

    def busy(self) -> list[str]:
        self.refresh()
        return [AGENT] if any(room.unanswered for room in self._rooms) else []

    def refresh(self) -> None:
        for room in self._rooms:
            room.read()
