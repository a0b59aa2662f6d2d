"""What all targets have in common that answer a request with one turn, whole or as a stream."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import Any

from hubspec.conversation import (
    ASSISTANT,
    ME,
    Approval,
    Handover,
    Kind,
    Message,
    ModelCall,
    Observer,
    Role,
    Sight,
    Source,
    Tokens,
    ToolCall,
    ToolResult,
)
from hubspec.errors import Unreachable
from hubspec.targets.background import in_background
from hubspec.targets.capabilities import Room, Setting
from hubspec.targets.driver import ScenarioContext, Session
from hubspec.targets.pieces import Answer, Ask, Piece, Resume
from hubspec.text.folding import is_blank
from hubspec.text.reading import first_word
from hubspec.text.thinking import split_thinking
from hubspec.text.wording import duration

LONGEST_REQUEST = 3600
"""The step that waits sets the real limit, and may raise it with `within`; this ends a forgotten request."""
HANG_UP_SECONDS = 0.5
_POLL_SECONDS = 1.0
"""The end of a request wakes whoever waits, so hundreds of conversations need not keep looking."""


@dataclass
class _Unfinished:
    """A message that is being written."""

    agent: str
    pieces: list[Answer] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    """When each piece came."""
    heard_at: float = 0

    def add(self, piece: Answer, at: float) -> None:
        if piece.is_draft or not (piece.key and self.pieces and self.pieces[-1].is_draft):
            self.heard_at = at  # a driver may confirm a message long after it was written
        self.pieces.append(piece)
        self.times.append(at)

    @property
    def began_at(self) -> float | None:
        """Only the whole text tells whether its first pieces were words, or thinking or markup."""
        times = (self._first_word_at(is_draft=each) for each in (True, False))
        return min((each for each in times if each is not None), default=None)

    def _first_word_at(self, *, is_draft: bool) -> float | None:
        places = [place for place, each in enumerate(self.pieces) if each.is_draft == is_draft]
        texts = [self.pieces[place].text for place in places]
        if is_blank(said := split_thinking(written := "".join(texts))[0]):
            return None
        start = written.rfind(said) if said in written else written.rfind(said.partition("\n\n")[0])
        start += first_word(said)
        ends = zip(places, accumulate(map(len, texts)), strict=True)
        return next((self.times[place] for place, end in ends if end > start), self.times[-1])

    @property
    def final(self) -> list[Answer]:
        return [each for each in self.pieces if not each.is_draft] or self.pieces

    @property
    def words(self) -> tuple[str, str]:
        """Its text and its thinking."""
        text, thoughts = split_thinking("".join(each.text for each in self.final))
        return text, "\n".join(filter(None, ("".join(each.thinking for each in self.final), thoughts)))


@dataclass(eq=False)
class _Request:
    question: Message
    turn: int
    agent: str
    """Who has the floor. Empty where the driver cannot see that."""
    unfinished: dict[tuple[str, str], _Unfinished] = field(default_factory=dict)
    """By agent and key. Agents that work side by side write several messages at once."""
    is_abandoned: bool = False
    ended: threading.Event = field(default_factory=threading.Event)


class RequestRoom:
    """Each request runs in a thread, so that the deadline is that of the step that waits for it."""

    sees_thinking = True

    def __init__(self, scenario: ScenarioContext, name: str, ask: Ask, agent: str = "") -> None:
        self.unanswered: list[_Request] = []
        self._scenario, self._timeline, self._name, self._ask = scenario, scenario.timeline, name, ask
        first, *others = scenario.conventions.agents
        self._agent = agent or ("" if others and Sight.AGENTS not in scenario.sees else first)
        self._observer = Observer(scenario.timeline, Source.DRIVER, scenario.conventions)
        self._messages: list[Message] = []
        self._payloads: dict[str, str] = {}
        self._arrived: deque[tuple[_Request, float, Piece | Exception | None]] = deque()
        """None ends a request."""
        scenario.at_end.append(self._hang_up)

    @property
    def drafts(self) -> list[Message]:
        begun = (each for request in self.unanswered for each in request.unfinished.values())
        return [
            Message("", each.agent or ASSISTANT, Role.AGENT, each.words[0], whole=False) for each in begun
        ]

    def send(self, text: str, *, to: Sequence[str], setting: Setting) -> Message:
        self._scenario.attachments |= {each.name: each for each in setting.attachments}
        return self.post(ME, text, attachments=tuple(each.name for each in setting.attachments))

    def press(self, label: str) -> Message:
        """A driver finds what to send in the message's `payload`."""
        return self.post(ME, label, payload=self._payloads[label])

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

    def _start(self, question: Message, ask: Callable[[], Answer | Iterable[Piece]] | None = None) -> None:
        self.unanswered.append(request := _Request(question, self._timeline.turn, self._agent))
        ask = ask or partial(self._ask, [each for each in self._messages if each.kind is not Kind.DECISION])
        in_background(partial(self._request, request, ask))

    def _request(self, request: _Request, ask: Callable[[], Answer | Iterable[Piece]]) -> None:
        ending: Exception | None = None
        try:
            answer = ask()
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
            self._finish_messages(request, whole=False)

    def _take_arrivals(self) -> None:
        while self._arrived:
            request, at, piece = self._arrived.popleft()
            if piece is None or isinstance(piece, Exception):
                self._end(request, piece)
            elif isinstance(piece, Tokens):
                self._timeline.count(request.turn, piece)
            elif isinstance(piece, ToolResult):
                handover = self._observer.result(piece, request.turn, at)
                if handover and handover.failed and request.agent == handover.to:
                    request.agent = handover.agent
            elif isinstance(piece, Answer):
                self._hear(request, at, piece)
            else:
                self._see(request, at, piece)

    def _give_floor(self, request: _Request, at: float, agent: str) -> None:
        if agent and (agent := self._observer.agent(agent)) != request.agent:
            self._finish_messages(request, keep_keyed=True)
            earlier = {each.agent for each in request.unfinished.values()}
            self._observer.at_work(agent, request.turn, at, after=request.agent if earlier else "")
            request.agent = agent

    def _hear(self, request: _Request, at: float, piece: Answer) -> None:
        if piece.is_withdrawn:
            request.unfinished = {
                key: each for key, each in request.unfinished.items() if key[1] != piece.key
            }
            return
        self._give_floor(request, at, piece.agent)
        if piece.is_error:
            self._finish_messages(request, whole=False)
            self._observer.fail(request.turn, piece.text, at)
        begun = (key for key in request.unfinished if key[1] == piece.key and key[1] and not piece.agent)
        key = next(begun, (request.agent, piece.key))
        request.unfinished.setdefault(key, _Unfinished(request.agent)).add(piece, at)
        if piece.is_error:
            self._finish_messages(request)

    def _see(self, request: _Request, at: float, piece: ToolCall | Handover | Approval) -> None:
        self._give_floor(request, at, piece.agent)
        self._finish_messages(request, keep_keyed=True)
        piece = replace(piece, agent=request.agent, at=at, turn=request.turn)
        if isinstance(piece, Approval):
            self._observer.ask(piece)
            return
        to = self._observer.call(piece) if isinstance(piece, ToolCall) else self._observer.hand_over(piece)
        request.agent = to if to and request.agent else request.agent

    def _end(self, request: _Request, error: Exception | None) -> None:
        self.unanswered.remove(request)
        self._finish_messages(request, whole=error is None)
        self._timeline.end_turn(request.turn, failed=error is not None)
        if error:
            raise error

    def _finish_messages(self, request: _Request, *, whole: bool = True, keep_keyed: bool = False) -> None:
        for key in [key for key in request.unfinished if not (keep_keyed and key[1])]:
            message = request.unfinished.pop(key)
            pieces, (text, thinking) = message.final, message.words
            buttons = {label: payload for each in pieces for label, payload in each.buttons.items()}
            self._payloads |= buttons
            self._add(
                message.agent or self._witnessed_speaker(request.turn, text),
                Role.AGENT,
                text,
                kind=Kind.ERROR if pieces[0].is_error else Kind.CHAT,
                at=message.heard_at,
                began_at=message.began_at,
                reply_to=request.question.id,
                thinking=thinking,
                tool_calls=tuple(call for each in pieces for call in each.tool_calls),
                buttons=tuple(buttons),
                raw=pieces[-1].raw,
                whole=whole and not any(each.cut_off for each in pieces),
            )

    def _witnessed_speaker(self, turn: int, text: str) -> str:
        """The agent whose model said this, or the only one at work. If neither tells, it is "Assistant"."""
        events = self._timeline.of_turn(turn)
        calls = [each for each in events if isinstance(each, ModelCall) and not each.background]
        said = [(each.agent, split_thinking(each.reply or "")[0].strip()) for each in calls]
        for agents in (
            [agent for agent, words in said if words == text.strip()][-1:],
            {agent for agent, words in said if words and words in text},
            {agent for agent, _ in said},
        ):
            if len(agents) == 1:
                return next(iter(agents)) or ASSISTANT
        return ASSISTANT

    def _add(self, speaker: str, role: Role, text: str, **more: Any) -> Message:
        number = f"{self._name}-{len(self._messages) + 1}"
        self._messages.append(message := Message(number, speaker, role, text, channel=self._name, **more))
        self._scenario.record(message)
        return message


class ApprovalRoom(RequestRoom):
    """For a target that can pause a turn to ask for my approval."""

    def __init__(self, scenario: ScenarioContext, name: str, ask: Ask, resume: Resume) -> None:
        super().__init__(scenario, name, ask)
        self._resume = resume

    def resume(self, approvals: Sequence[Approval], *, approve: bool) -> Message:
        question = self._add(ME, Role.USER, "Approved." if approve else "Declined.", kind=Kind.DECISION)
        answers = [self._observer.answer(each, approve, question.at) for each in approvals]
        self._start(question, partial(self._resume, answers))
        return question


class RequestSession(Session):
    """`open_room` is given a fresh name for each conversation."""

    answers_as_one = True

    def __init__(self, scenario: ScenarioContext, open_room: Callable[[str], RequestRoom]) -> None:
        self._scenario, self._open_room = scenario, open_room
        self._rooms: list[RequestRoom] = []
        scenario.pulse.poll = _POLL_SECONDS

    def agents(self) -> Sequence[str]:
        return list(dict.fromkeys((*self._scenario.conventions.agents, ASSISTANT)))

    def open(self, agents: Sequence[str], *, private: bool) -> Room:
        self._rooms.append(self._open_room(f"{self._scenario.name}-{len(self._rooms) + 1}"))
        return self._rooms[-1]

    def busy(self) -> list[str]:
        self.refresh()
        return [request.agent or ASSISTANT for room in self._rooms for request in room.unanswered]

    def refresh(self) -> None:
        for room in self._rooms:
            room.read()
