"""The stand-in as a source: the tools, results and hand-overs that a target's model calls show."""

import re
import time
from dataclasses import replace
from itertools import takewhile

from hubspec.conversation import (
    ASSISTANT,
    Conventions,
    Handover,
    Message,
    ModelCall,
    Observer,
    PromptEntry,
    Source,
    Timeline,
    ToolCall,
    ToolResult,
    ToolState,
)
from hubspec.protocols.forms import Prompt
from hubspec.standin.asking_agent import Askers

_NO_SUCH_TOOL = re.compile(
    r"(unknown|no such|not a valid) (tool|function)|(tool|function)\b.{0,60} not (found|available)", re.I
)


class Witness:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._turns: dict[str, int] = {}
        """The turn of each model call that has begun."""
        self.expect(Conventions(), driver_sees_tools=False)

    def expect(self, conventions: Conventions, *, driver_sees_tools: bool) -> None:
        """Call it once the target's agents are known."""
        self._observer = Observer(self._timeline, Source.STAND_IN, conventions)
        self._askers = Askers(conventions.agents) if {*conventions.agents} != {ASSISTANT} else None
        self._driver_sees_tools = driver_sees_tools

    @property
    def notes(self) -> list[str]:
        return self._askers.notes if self._askers else []

    def asker(self, prompt: Prompt) -> str | None:
        """Which agent of a team asks; empty if that cannot be told. None if no agent is listed."""
        if self._askers is None:
            return None
        events = self._timeline.of_turn(self._timeline.turn)
        last = next((each for each in reversed(events) if not isinstance(each, Message)), None)
        if isinstance(last, ToolCall) and last.result is None and not prompt.entries[-1].result_of:
            return self._askers.name(prompt, self._askers.behind(last.name))
        last = next((each for each in reversed(events) if isinstance(each, Handover | ModelCall)), None)
        return self._askers.name(prompt, last.to if isinstance(last, Handover) else "")

    def see(self, call: ModelCall) -> None:
        """Each call, when it comes and again when it ends."""
        is_new = call.id not in self._turns
        turn, now = self._turns.setdefault(call.id, self._timeline.turn), time.time()
        with self._timeline.lock:
            if is_new and not call.background:
                self._read_results(call)
                self._notice_rerun(call, turn)
                if self._askers:
                    self._observer.at_work(call.agent, turn, call.at)
            self._timeline.append(call, Source.STAND_IN)
            for asked in () if call.background else call.tool_calls:
                # A target should refuse a tool that it did not offer. If it ran, the driver shows that.
                if (
                    asked.name in call.tools
                    or asked.state is not ToolState.ASKED
                    or not self._driver_sees_tools
                ):
                    self._observer.call(replace(asked, agent=call.agent, turn=turn, at=now))

    def _read_results(self, call: ModelCall) -> None:
        """Where ids do not pair them up, only the results that end the prompt are new."""
        newest = list(takewhile(lambda entry: entry.result_of, reversed(call.prompt)))[::-1]
        for entry in call.prompt:
            if entry.result_of and (answered := self._answered(entry.result_of, entry, newest)):
                is_unknown = answered.name not in call.tools and _NO_SUCH_TOOL.search(entry.text)
                failed = entry.result_of.state is ToolState.FAILED or bool(is_unknown)
                self._observer.complete(answered, entry.text, failed, call.at)
            elif sent := entry.result_of:
                self._observer.end_transfer(ToolResult(sent.id, entry.text, sent.state is ToolState.FAILED))

    def _notice_rerun(self, call: ModelCall, turn: int) -> None:
        """The model has already answered this very result, so the target may have run that step twice."""
        sent = call.prompt[-1].result_of
        answered = (each for each in self._timeline.select(ModelCall) if each.reply is not None)
        if sent and any(each.turn == turn and each.prompt == call.prompt for each in answered):
            self._observer.call(ToolCall(sent.name, sent.arguments, agent=call.agent, turn=turn, at=call.at))

    def _answered(self, sent: ToolCall, entry: PromptEntry, newest: list[PromptEntry]) -> ToolCall | None:
        if (known := self._timeline.call(sent.id)) and known.name == sent.name:
            return known
        if not any(each is entry for each in newest):
            return None
        calls = [each for each in self._timeline.select(ToolCall) if each.result is None]
        same = (each for each in calls if (each.name, each.arguments) == (sent.name, sent.arguments))
        return max(same, key=lambda each: each.turn, default=None)
