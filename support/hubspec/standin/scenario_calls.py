"""Each scenario's calls and the answers that it has lined up, and which scenario a call belongs to."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from hubspec.conversation import ME, Message, ModelCall, Timeline, ToolCall
from hubspec.errors import BadInput, Broken, HubspecError
from hubspec.protocols.built_in import built_in_calls
from hubspec.protocols.forms import ModelAnswer
from hubspec.standin.cassettes import Player, Recorder
from hubspec.standin.lined_up import LinedUp, Queues
from hubspec.standin.scripts import Question
from hubspec.standin.witness import Witness
from hubspec.text.wording import join, shorten, suggest

_UUID = re.compile(r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_OLD_MARKERS_KEPT = 256
"""How many markers of ended scenarios are kept. A late call is late by a scenario or two, not by dozens."""
_ABANDONED_KEPT = 8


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
            tool_calls=(*built_in_calls(answer.untouched), *answer.tool_calls) if answer else (),
            error=f"HTTP {answer.status}: {answer.text}" if answer and failed else "",
            tokens=answer.tokens if answer else None,
        )


class ScenarioCalls:
    """One attempt at a scenario. The server's thread calls `open`, `queued`, `close`, `miss` and `report`."""

    def __init__(
        self,
        key: str,
        stages: Sequence[str],
        on_activity: Callable[[], None],
        *,
        witness: Witness | None = None,
        timeline: Timeline | None = None,
        background: Collection[str] = (),
        player: Player | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self.key = key
        self.player = player
        self.markers: list[str] = []
        self.ended: Future[None] = Future()
        self.stages, self._on_activity, self._recorder = stages, on_activity, recorder
        self._timeline, self._background = timeline or Timeline(), background
        self.witness = witness or Witness(self._timeline)
        self._lock = threading.Lock()
        self._queues = Queues()
        self._calls: list[Call] = []
        self._problems: list[HubspecError] = []
        self._missed: dict[str, int] = {}
        """The routes that the stand-in lacks, each with the turn that needed it; 0 if none did."""

    def own(self, marker: str) -> None:
        """Claim text that only this scenario's prompts can hold: its user's name, a channel, an id."""
        short_id = _UUID.fullmatch(marker)  # prompts often show only an id's first group
        for text in (marker, short_id[1] if short_id else ""):
            if text and text not in self.markers:
                self.markers.append(text)

    def answer(
        self,
        texts: Sequence[str],
        *,
        agent: str | None = None,
        stage: str | None = None,
        delay: float = 0,
        step: str = "",
    ) -> None:
        """Line up replies, of which the last repeats. {agent} and {others} in them are filled in."""
        is_spare = stage in self._background  # such a call may come at any time, or not at all
        self._line_up(
            [LinedUp(ModelAnswer(each, delay=delay), step, is_spare) for each in texts], agent, stage
        )

    def call_tool(
        self, name: str, arguments: Mapping[str, Any], *, agent: str | None = None, step: str = ""
    ) -> None:
        """Line up one tool call. It does not repeat."""
        answer = ModelAnswer(tool_calls=(ToolCall(name, dict(arguments)),))
        self._line_up([LinedUp(answer, step, repeats=False)], agent, None)

    def hand_over(self, to: str, *, agent: str | None = None, step: str = "") -> None:
        self._line_up([LinedUp(ModelAnswer(hands_over_to=to), step, repeats=False)], agent, None)

    def fail_once(self, status: int, *, agent: str | None, stage: str | None, step: str) -> None:
        failure = ModelAnswer("the scenario makes this call fail once", status=status)
        self._line_up([LinedUp(failure, step, repeats=False)], agent, stage)

    def fail(
        self, *, agent: str | None = None, stage: str | None = None, status: int = 500, step: str = ""
    ) -> None:
        """Fail from now on, in place of what was lined up for the same agent and stage."""
        if not 400 <= status <= 599:
            raise BadInput(f"A model fails with an HTTP status from 400 to 599, not {status}.")
        failure = ModelAnswer("the scenario makes this call fail", status=status)
        self._line_up([LinedUp(failure, step)], agent, stage, replacing=True)

    def hang(self, *, agent: str | None = None, stage: str | None = None, step: str = "") -> None:
        """Never answer from now on, in place of what was lined up for the same agent and stage."""
        is_spare = stage is not None and agent is None  # it holds a stage open, whether or not anyone asks
        self._line_up([LinedUp(ModelAnswer(hangs=True), step, is_spare)], agent, stage, replacing=True)

    def spare_the_rest(self) -> None:
        """The scenario expects that what is still lined up was not asked for."""
        with self._lock:
            for each in self._queues.waiting:
                each.is_spare = True

    @property
    def not_asked_for(self) -> list[str]:
        """The steps that have had no effect so far, although the scenario rests on them."""
        with self._lock:
            return [each.step for each in self._queues.waiting if not each.is_spare]

    @property
    def said(self) -> list[str]:
        """The scenario's own messages."""
        return [each.text for each in self._timeline.select(Message) if each.speaker == ME]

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
            notes += [f"Not needed: {each.step}" for each in self._queues.waiting if each.is_spare]
            notes += [f"The stand-in has no route {route}, and answered 404." for route in self._missed]
        if any(answer and answer.cut_short for answer in answers):
            notes.append("A token limit cut the model short, so a check on length or endings proves little.")
        return notes

    def raise_problems(self) -> None:
        """Raise Broken if the stand-in could not answer a call, since the target is then not to blame."""
        if self._problems:
            raise self._problems[0]

    def raise_unknown_askers(self) -> None:
        """Raise Broken if an agent's answer may have gone unused because nobody knew that it was asking."""
        with self._lock:
            unused = self._queues.for_agents
        if unused and self.witness.notes:
            raise Broken(f"This step had no effect: {unused[0].step}.", details=self.witness.notes)

    def raise_missing_routes(self) -> None:
        """Raise Broken if the target could not do without a route that the stand-in lacks.

        Only the outcome shows that: a target may look for a route as it starts, try another one next, or
        ask about the server's health while it works.
        """
        with self._lock:
            needed = [
                route
                for route, turn in self._missed.items()
                if turn and (route.startswith("POST") or not self._calls)
            ]
        if needed:
            raise Broken(
                f"The target asked for {join(needed)}, which the stand-in does not have, so it answered 404.",
                cure="Check the address of the target's model. docs/models.md lists the stand-in's routes.",
            )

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
            if not question.background:  # the target has found another way
                self._missed |= {
                    route: 0 for route, turn in self._missed.items() if turn == self._timeline.turn
                }
            self.witness.see(call.record())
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
            self.witness.see(call.record())
        self._on_activity()

    def miss(self, route: str) -> None:
        with self._lock:
            self._missed[shorten(route)] = self._timeline.turn

    def report(self, problem: HubspecError) -> None:
        if not self.ended.done():
            self._problems.append(problem)
            self._on_activity()

    def _line_up(
        self, answers: Sequence[LinedUp], agent: str | None, stage: str | None, *, replacing: bool = False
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
        self.abandoned: deque[Sequence[str]] = deque(maxlen=_ABANDONED_KEPT)
        """The messages of each recent scenario that the target may still be working on."""
        self.last_call: float | None = None
        """When the model was last called, by the monotonic clock."""

    def add(self, scenario: ScenarioCalls) -> None:
        with self._lock:
            self._retire()
            self._open.append(scenario)

    def owner(self, prompt: str, message: str) -> ScenarioCalls | None:
        """The scenario that the prompt names; nobody if it names only ended ones; or else the newest.

        Many bots put no name in a prompt. Then its last `message` tells whether it is about abandoned work.
        """
        with self._lock:
            self._retire()
            named = next(
                (scenario for scenario in reversed(self._open) if _names(prompt, scenario.markers)), None
            )
            if named or not self._open or _names(prompt, self._old_markers):
                return named
            old, newest = [text for said in list(self.abandoned) for text in said], self._open[-1]
            return None if old and _longest(message, old) > _longest(message, newest.said) else newest

    def end_all(self) -> None:
        with self._lock:
            for scenario in self._open:
                scenario.end(save=False)

    def _retire(self) -> None:
        for scenario in [scenario for scenario in self._open if scenario.ended.done()]:
            self._open.remove(scenario)
            self._old_markers.extend(scenario.markers)


def _longest(message: str, texts: Iterable[str]) -> int:
    return max((len(text) for text in texts if _names(message, [text])), default=0)


def _names(prompt: str, markers: Iterable[str]) -> bool:
    """Whole markers only: "user-1" is not in "user-12"."""
    return any(
        marker in prompt and re.search(rf"(?<!\w){re.escape(marker)}(?!\w)", prompt) for marker in markers
    )
