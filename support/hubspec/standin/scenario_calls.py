"""Each scenario's calls and the answers that it has lined up, and which scenario a call belongs to."""

import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

from hubspec.conversation import ModelCall, ToolCall
from hubspec.errors import BadInput, HubspecError
from hubspec.protocols.forms import ModelAnswer
from hubspec.standin.cassettes import Player, Recorder
from hubspec.standin.scripts import Question
from hubspec.text.wording import suggest

_UUID = re.compile(r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_OLD_MARKERS_KEPT = 256
"""How many markers of ended scenarios are kept. A late call is late by a scenario or two, not by dozens."""


@dataclass
class _Queue:
    waiting: deque[ModelAnswer] = field(default_factory=deque)
    repeating: ModelAnswer | None = None

    def next(self) -> ModelAnswer | None:
        if not self.waiting:
            return self.repeating
        answer = self.waiting.popleft()
        if not answer.tool_calls:  # a repeated tool call would never let the agent finish
            self.repeating = answer
        return answer


class _Queues:
    def __init__(self) -> None:
        self._queues: dict[tuple[str | None, str | None], _Queue] = defaultdict(_Queue)

    def add(self, answers: Iterable[ModelAnswer], agent: str | None, stage: str | None) -> None:
        self._queues[agent and agent.casefold(), stage].waiting.extend(answers)

    def clear(self, agent: str | None, stage: str | None) -> None:
        self._queues.pop((agent and agent.casefold(), stage), None)

    def next(self, question: Question) -> ModelAnswer | None:
        """From the most specific queue that has an answer. A background call must be named by its stage."""
        agent, stage = question.agent.casefold(), question.stage
        for key in ((agent, stage), (agent, None), (None, stage), (None, None)):
            if key not in self._queues or (question.background and key[1] is None):
                continue
            if answer := self._queues[key].next():
                text = re.sub(r"\{(agent|others)\}", lambda name: getattr(question, name[1]), answer.text)
                return replace(answer, text=text)
        return None


@dataclass
class Call:
    question: Question
    number: int
    at: float = field(default_factory=time.time)
    answer: ModelAnswer | None = None
    """What was sent back."""
    awaited: bool = True
    """False once the answer is sent, the target has hung up, or the call is left to hang."""
    hangs: bool = False
    relayed: bool = False
    """It went to the real model."""

    def record(self) -> ModelCall:
        question, answer = self.question, self.answer
        failed = answer is not None and answer.is_error
        return ModelCall(
            id=f"model-call-{self.number}",
            at=self.at,
            model=question.prompt.model,
            agent=question.agent,
            stage=question.stage,
            background=question.background,
            prompt=question.prompt.entries,
            tools=question.prompt.tools,
            reply=answer.text if answer and not failed else None,
            tool_calls=answer.tool_calls if answer else (),
            error=f"HTTP {answer.status}: {answer.text}" if answer and failed else "",
            tokens=answer.tokens if answer else None,
        )


class ScenarioCalls:
    """One attempt at a scenario. The server's thread calls `open`, `queued`, `close` and `report`."""

    def __init__(
        self,
        key: str,
        stages: Sequence[str],
        on_activity: Callable[[], None],
        *,
        on_call: Callable[[ModelCall], None] = lambda call: None,
        player: Player | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self.key = key
        self.player = player
        self.markers: list[str] = []
        self.ended: Future[None] = Future()
        self.stages, self._on_activity, self._recorder = stages, on_activity, recorder
        self._on_call = on_call
        self._lock = threading.Lock()
        self._queues = _Queues()
        self._calls: list[Call] = []
        self._problems: list[HubspecError] = []

    def own(self, marker: str) -> None:
        """Claim text that only this scenario's prompts can hold: its user's name, a channel, an id."""
        short_id = _UUID.fullmatch(marker)  # prompts often show only an id's first group
        for text in (marker, short_id[1] if short_id else ""):
            if text and text not in self.markers:
                self.markers.append(text)

    def answer(
        self, texts: Sequence[str], *, agent: str | None = None, stage: str | None = None, delay: float = 0
    ) -> None:
        """Line up replies, of which the last repeats. {agent} and {others} in them are filled in."""
        self._line_up([ModelAnswer(text, delay=delay) for text in texts], agent, stage)

    def call_tool(self, name: str, arguments: Mapping[str, Any], *, agent: str | None = None) -> None:
        """Line up one tool call. It does not repeat."""
        self._line_up([ModelAnswer(tool_calls=(ToolCall(name, dict(arguments)),))], agent, None)

    def fail(self, *, agent: str | None = None, stage: str | None = None, status: int = 500) -> None:
        """Fail from now on, in place of what was lined up for the same agent and stage."""
        if not 400 <= status <= 599:
            raise BadInput(f"A model fails with an HTTP status from 400 to 599, not {status}.")
        self._line_up(
            [ModelAnswer("the scenario makes this call fail", status=status)], agent, stage, replacing=True
        )

    def hang(self, *, agent: str | None = None, stage: str | None = None) -> None:
        """Never answer from now on, in place of what was lined up for the same agent and stage."""
        self._line_up([ModelAnswer(hangs=True)], agent, stage, replacing=True)

    @property
    def calls(self) -> list[ModelCall]:
        with self._lock:
            return [call.record() for call in self._calls]

    @property
    def in_flight(self) -> int:
        """How many foreground calls are being answered. One that is left to hang is not."""
        with self._lock:
            return sum(call.awaited and not call.question.background for call in self._calls)

    @property
    def left_hanging(self) -> set[str]:
        """The agents whose latest foreground call is never to be answered."""
        with self._lock:
            latest = {call.question.agent: call for call in self._calls if not call.question.background}
        return {agent for agent, call in latest.items() if call.hangs}

    @property
    def notes(self) -> list[str]:
        notes = [*self.player.notes, *self.player.left_over()] if self.player else []
        with self._lock:
            answers = [call.answer for call in self._calls if not call.question.background]
        if any(answer and answer.cut_short for answer in answers):
            notes.append("A token limit cut the model short, so a check on length or endings proves little.")
        return notes

    def raise_problems(self) -> None:
        """Raise Broken if the stand-in could not answer a call, since the target is then not to blame."""
        if self._problems:
            raise self._problems[0]

    def end(self, *, save: bool = True) -> None:
        """Release the calls that still wait, and save the recording unless a call could not be answered."""
        with self._lock:
            if self.ended.done():
                return
            self.ended.set_result(None)
        if save and self._recorder and not self._problems:
            relayed = [(call.question, call.answer) for call in self._calls if call.relayed]
            self._recorder.save(self.key, self.markers, relayed)

    def open(self, question: Question) -> Call:
        with self._lock:
            self._calls.append(call := Call(question, len(self._calls) + 1))
            self._on_call(call.record())
        self._on_activity()
        return call

    def queued(self, question: Question) -> ModelAnswer | None:
        with self._lock:
            return self._queues.next(question)

    def close(self, call: Call, answer: ModelAnswer | None) -> None:
        with self._lock:
            if self.ended.done():
                return
            call.answer, call.awaited = answer, False
            self._on_call(call.record())
        self._on_activity()

    def report(self, problem: HubspecError) -> None:
        if not self.ended.done():
            self._problems.append(problem)
            self._on_activity()

    def _line_up(
        self, answers: Sequence[ModelAnswer], agent: str | None, stage: str | None, *, replacing: bool = False
    ) -> None:
        if stage is not None and stage not in self.stages:
            raise BadInput(f'The model\'s script has no stage "{stage}". {suggest(stage, self.stages)}')
        with self._lock:
            if replacing:
                self._queues.clear(agent, stage)
            self._queues.add(answers, agent, stage)


class CallRouter:
    """Tells which scenario a call belongs to, by the markers in its prompt."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: list[ScenarioCalls] = []
        self._old_markers: deque[str] = deque(maxlen=_OLD_MARKERS_KEPT)

    def add(self, scenario: ScenarioCalls) -> None:
        with self._lock:
            self._retire()
            self._open.append(scenario)

    def owner(self, prompt: str) -> ScenarioCalls | None:
        """The scenario that the prompt names; nobody if it names only ended ones; or else the newest."""
        with self._lock:
            self._retire()
            named = next(
                (scenario for scenario in reversed(self._open) if _names(prompt, scenario.markers)), None
            )
            if named or not self._open or _names(prompt, self._old_markers):
                return named
            return self._open[-1]

    def end_all(self) -> None:
        with self._lock:
            for scenario in self._open:
                scenario.end(save=False)

    def _retire(self) -> None:
        for scenario in [scenario for scenario in self._open if scenario.ended.done()]:
            self._open.remove(scenario)
            self._old_markers.extend(scenario.markers)


def _names(prompt: str, markers: Iterable[str]) -> bool:
    """Whole markers only: "user-1" is not in "user-12"."""
    return any(
        marker in prompt and re.search(rf"(?<!\w){re.escape(marker)}(?!\w)", prompt) for marker in markers
    )
