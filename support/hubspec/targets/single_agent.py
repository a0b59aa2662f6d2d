"""What every bot has in common that answers one request with one reply, whole or as a stream."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from hubspec.conversation import ME, Approval, Handover, Kind, Message, Role, ToolCall
from hubspec.errors import Unreachable
from hubspec.net.http import Response
from hubspec.net.statuses import rejection, stated_error
from hubspec.targets.capabilities import Room, Setting
from hubspec.targets.driver import ScenarioContext, Session
from hubspec.text.thinking import split_thinking
from hubspec.text.wording import duration, shorten

__all__ = [
    "AGENT",
    "LONGEST_REQUEST",
    "Answer",
    "Ask",
    "RequestRoom",
    "SingleAgentSession",
    "error_in",
    "rejection",
]

AGENT = "Assistant"
LONGEST_REQUEST = 3600
"""The step that waits sets the real limit, and may raise it with `within`; this ends a forgotten request."""
HANG_UP_SECONDS = 0.5
_FILTERED = re.compile(r'"code"\s*:\s*"content_(filter|policy_violation)"')


@dataclass(frozen=True)
class Answer:
    """A reply, or one piece of a streamed one."""

    text: str
    thinking: str = ""
    tool_calls: Sequence[ToolCall] = ()
    is_error: bool = False
    """The bot says that it could not answer; `text` is how it says so."""
    raw: Any = None
    cut_off: bool = False
    """The bot says that a limit ended it early."""
    is_draft: bool = False
    """It counts only if no piece follows that is not a draft."""


def error_in(response: Response) -> Answer:
    """A 500 or a content filter's 400 is the bot's own failure. Any other status raises Broken."""
    if response.status != 500 and not (response.status == 400 and _FILTERED.search(response.text)):
        raise rejection(response)
    reason = stated_error(response) or f"HTTP {response.status} {shorten(response.text, 300)}".strip()
    return Answer(reason, is_error=True)


Piece = Answer | ToolCall | Handover | Approval
Ask = Callable[[Sequence[Message]], Answer | Iterable[Piece]]
"""Makes one request, given the conversation up to and including the message to answer.

For a stream, it yields each piece as it comes, and raises if the stream stops short of its end.
"""


@dataclass(eq=False)
class _Request:
    question: Message
    turn: int
    agent: str
    """Who has the floor."""
    unfinished: list[Answer] = field(default_factory=list)
    """The pieces of the message that is being written."""
    heard_at: float = 0
    is_abandoned: bool = False
    ended: threading.Event = field(default_factory=threading.Event)


class RequestRoom:
    """Each request runs in a thread, so that the deadline is that of the step that waits for it."""

    sees_thinking = True

    def __init__(self, scenario: ScenarioContext, name: str, ask: Ask, agent: str = AGENT) -> None:
        self.unanswered: list[_Request] = []
        self._scenario, self._name, self._ask, self._agent = scenario, name, ask, agent
        self._messages: list[Message] = []
        self._arrived: deque[tuple[_Request, float, Piece | Exception | None]] = deque()
        """None ends a request."""
        scenario.at_end.append(self._hang_up)

    def send(self, text: str, *, to: Sequence[str], setting: Setting) -> Message:
        return self.post(ME, text)

    def post(self, speaker: str, text: str, **more: Any) -> Message:
        self.read()
        question = self._add(speaker, Role.USER, text, **more)
        self._start(question)
        return question

    def read(self) -> Sequence[Message]:
        self._take_arrivals()
        return self._messages

    def explain_silence(self) -> None:
        if self.unanswered:
            limit = duration(self._scenario.timeouts.reply)
            raise Unreachable(
                f"The target took the request, but had not answered after {limit}.",
                cure="If it is only slow, raise timeouts.reply in the profile.",
            )

    def _start(self, question: Message) -> None:
        self.unanswered.append(request := _Request(question, self._scenario.timeline.turn, self._agent))
        # A daemon, because a request that cannot be hung up may last an hour.
        threading.Thread(target=self._request, args=(request, list(self._messages)), daemon=True).start()

    def _request(self, request: _Request, history: Sequence[Message]) -> None:
        ending: Exception | None = None
        try:
            answer = self._ask(history)
            for piece in [answer] if isinstance(answer, Answer) else answer:
                self._arrived.append((request, time.time(), piece))
                if request.is_abandoned:
                    raise Unreachable("The scenario ended before the answer did.")
        except Exception as error:  # raised again in the step that reads
            ending = error
        self._arrived.append((request, time.time(), ending))
        request.ended.set()
        self._scenario.pulse.beat()

    def _hang_up(self) -> None:
        """No request outlives its scenario, and what had come of an answer is kept."""
        deadline = time.monotonic() + HANG_UP_SECONDS
        for request in self.unanswered:
            request.is_abandoned = True
            while not request.ended.is_set() and time.monotonic() < deadline:
                self._scenario.hang_up()  # more than once, since the request may only be about to begin
                request.ended.wait(0.01)
        while self._arrived:
            with suppress(Exception):  # the outcome is decided, and most errors here are the hang-up itself
                self._take_arrivals()
        for request in self.unanswered:
            self._finish_message(request, whole=False)

    def _take_arrivals(self) -> None:
        while self._arrived:
            request, at, piece = self._arrived.popleft()
            if piece is None or isinstance(piece, Exception):
                self._end(request, piece)
            else:
                self._take_in(request, at, piece)

    def _take_in(self, request: _Request, at: float, piece: Piece) -> None:
        if not isinstance(piece, Answer) or piece.is_error:
            self._finish_message(request, whole=not isinstance(piece, Answer))
        if isinstance(piece, Answer):
            request.unfinished.append(piece)
            request.heard_at = at
        else:
            self._scenario.record(
                replace(piece, agent=piece.agent or request.agent, at=at, turn=request.turn)
            )
            request.agent = piece.to if isinstance(piece, Handover) else request.agent

    def _end(self, request: _Request, error: Exception | None) -> None:
        self.unanswered.remove(request)
        self._finish_message(request, whole=error is None)
        self._scenario.timeline.end_turn(request.turn, failed=error is not None)
        if error:
            raise error

    def _finish_message(self, request: _Request, *, whole: bool) -> None:
        pieces, request.unfinished = request.unfinished, []
        if not pieces:
            return
        pieces = [each for each in pieces if not each.is_draft] or pieces
        text, thoughts = split_thinking("".join(each.text for each in pieces))
        self._add(
            request.agent,
            Role.AGENT,
            text,
            kind=Kind.ERROR if pieces[0].is_error else Kind.CHAT,
            at=request.heard_at,
            reply_to=request.question.id,
            thinking="\n".join(filter(None, ("".join(each.thinking for each in pieces), thoughts))),
            tool_calls=tuple(call for each in pieces for call in each.tool_calls),
            raw=pieces[-1].raw,
            whole=whole and not any(each.cut_off for each in pieces),
        )

    def _add(self, speaker: str, role: Role, text: str, **more: Any) -> Message:
        number = f"{self._name}-{len(self._messages) + 1}"
        self._messages.append(message := Message(number, speaker, role, text, channel=self._name, **more))
        self._scenario.record(message)
        return message


class SingleAgentSession(Session):
    """`open_room` is given a fresh name for each conversation."""

    def __init__(self, scenario: ScenarioContext, open_room: Callable[[str], RequestRoom]) -> None:
        self._scenario, self._open_room = scenario, open_room
        self._rooms: list[RequestRoom] = []

    def agents(self) -> Sequence[str]:
        return [AGENT]

    def open(self, agents: Sequence[str], *, private: bool) -> Room:
        self._rooms.append(self._open_room(f"{self._scenario.name}-{len(self._rooms) + 1}"))
        return self._rooms[-1]

    def busy(self) -> list[str]:
        self.refresh()
        return [AGENT] if any(room.unanswered for room in self._rooms) else []

    def refresh(self) -> None:
        for room in self._rooms:
            room.read()
