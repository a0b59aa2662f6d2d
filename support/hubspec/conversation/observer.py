"""From what one source sees of a team's work to events, so that all sources agree on what it means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from hubspec.conversation.agent_names import agent_named
from hubspec.conversation.events import (
    ASSISTANT,
    Approval,
    Handover,
    ModelCall,
    Source,
    ToolCall,
    ToolState,
)
from hubspec.conversation.handover_tools import is_plumbing, receiver
from hubspec.conversation.timeline import Timeline
from hubspec.conversation.tool_outcomes import TOOL_DECLINED, TOOL_ERROR, says, says_failed


@dataclass(frozen=True)
class Conventions:
    """What it takes to read a target's calls."""

    agents: Sequence[str] = (ASSISTANT,)
    tool_error: str = TOOL_ERROR
    tool_declined: str = TOOL_DECLINED


@dataclass(frozen=True)
class ToolResult:
    """What a call gave back. The call may be from an earlier turn."""

    call: str
    """Its id."""
    text: str
    failed: bool = False
    """Whether the protocol marks it so. The profile's `tool_error` can also find it to be."""
    name: str = ""
    """The tool's, in case the call itself was not seen."""


class Observer:
    def __init__(self, timeline: Timeline, source: Source, conventions: Conventions) -> None:
        self._timeline, self._source, self._conventions = timeline, source, conventions
        self._not_tools: set[str] = set()
        """The ids of calls to a framework's own functions."""
        self._transfers: dict[str, tuple[int, str]] = {}
        """The turn and the receiver of each call that hands over, by its id or else its name."""
        self._results: dict[str, str] = {}
        """What this source last saw each call give back, by its id."""

    def agent(self, name: str) -> str:
        return agent_named(name, self._conventions.agents) or name

    def at_work(self, agent: str, turn: int, at: float, after: str = "") -> None:
        """An agent who joins a turn was handed it, also where code does that and no function shows it.

        `after` is an agent who has been at work in the turn, but has no event yet.
        """
        if agent in ("", ASSISTANT):
            return
        with self._timeline.lock:
            events = [each for each in self._timeline.of_turn(turn) if each.agent not in ("", ASSISTANT)]
            events = [each for each in events if not (isinstance(each, ModelCall) and each.background)]
            receivers = [each.to for each in events if isinstance(each, Handover) and not each.failed]
            earlier = [*(each.agent for each in events), *({after} - {"", ASSISTANT})]
            if earlier and agent not in (*receivers, *earlier):
                # An agent that is used as a tool works for whoever made that call.
                callers = [each.agent for each in self._open_calls(turn) if each.agent]
                self.hand_over(Handover((callers or earlier)[-1], agent, at, turn=turn))

    def hand_over(self, handover: Handover) -> str:
        """Returns the receiver."""
        handover = replace(handover, agent=self.agent(handover.agent), to=self.agent(handover.to))
        self._timeline.append(handover, self._source)
        return handover.to

    def call(self, call: ToolCall) -> str | None:
        """Returns the receiver, if the call is a hand-over."""
        to = receiver(call, self._conventions.agents)
        if to or is_plumbing(call.name):
            self._not_tools.add(call.id)
            self._transfers |= {call.id or call.name: (call.turn, to)} if to else {}
            return to and self.hand_over(Handover(call.agent, to, call.at, turn=call.turn))
        self._timeline.append(call, self._source)
        return None

    def end_transfer(self, result: ToolResult) -> Handover | None:
        """Returns the hand-over, if this is the result of a call that made one."""
        transfer = self._transfers.pop(result.call or result.name, None)
        with self._timeline.lock:
            made = [each for each in self._timeline.select(Handover) if (each.turn, each.to) == transfer]
            if made and (result.failed or says_failed(self._conventions.tool_error, result.text)):
                return self._timeline.amend(made[-1], failed=True)
        return made[-1] if made else None

    def result(self, result: ToolResult, turn: int, at: float) -> Handover | None:
        """Returns the hand-over, if it is the result of one."""
        if (handover := self.end_transfer(result)) or (result.call and result.call in self._not_tools):
            return handover
        with self._timeline.lock:
            if (call := self._call_of(result)) is None and result.name:
                self.call(ToolCall(result.name, id=result.call, turn=turn, at=at))
                call = self._call_of(result)
            if call:
                self.complete(call, result.text, result.failed, at)
        return None

    def complete(self, call: ToolCall, text: str, failed: bool, at: float) -> None:
        """Both sources may see a result. The driver's words are kept, and a failure that either sees."""
        if call.result is not None and self._source is Source.STAND_IN:
            if failed and call.state is ToolState.SUCCEEDED:
                self._timeline.amend(call, state=ToolState.FAILED)
            return
        failed = failed or call.state is ToolState.FAILED or says_failed(self._conventions.tool_error, text)
        if call.state is ToolState.SUCCEEDED and call.result == self._results.get(call.id, text) != text:
            call = self._timeline.amend(call, earlier_results=(*call.earlier_results, call.result))
        self._results[call.id] = text
        state = ToolState.FAILED if failed else ToolState.SUCCEEDED
        # A call without my yes also gets a result. Unless that says no, the tool has run all the same.
        says_no, turn = partial(says, self._conventions.tool_declined, text), call.turn
        if call.seen_by == (Source.STAND_IN,) and turn < self._timeline.turn:
            # It has waited for me, although no driver showed that.
            state, turn = ToolState.DECLINED if says_no() else state, self._timeline.turn
        asked = [each for each in self._timeline.select(Approval) if each.call == call.id]
        # The stand-in sees only a result's words, and may have taken it for a success already.
        lacks_my_yes = not call.was_made or (call.result is not None and asked and not asked[-1].approved)
        if lacks_my_yes and (failed or says_no()):
            state = ToolState.DECLINED
        began = max([call.at, *filter(None, (each.answered_at for each in asked))])
        seconds = max(0.0, at - began) if call.seconds is None else call.seconds
        self._timeline.amend(call, result=text, state=state, seconds=seconds, turn=turn)

    def ask(self, approval: Approval) -> None:
        with self._timeline.lock:
            if call := self._waiting_call(approval):
                if waits := call.result is None:  # no approval counts for a call that has already run
                    self._timeline.amend(call, state=ToolState.WAITING)
                agent = call.agent or approval.agent
                approval = replace(approval, call=call.id if waits else "", tool=call.name, agent=agent)
            self._timeline.append(approval, self._source)

    def answer(self, approval: Approval, approved: bool, at: float) -> Approval:
        """A call that I approve is made in the turn that my answer begins."""
        with self._timeline.lock:
            call = self._timeline.call(approval.call)
            if call and call.state is ToolState.WAITING:
                state = ToolState.ASKED if approved else ToolState.DECLINED
                self._timeline.amend(call, state=state, turn=self._timeline.turn)
            return self._timeline.amend(approval, approved=approved, answered_at=at)

    def fail(self, turn: int, error: str, at: float) -> None:
        """In many frameworks a tool that raises ends the run, and gets no result."""
        with self._timeline.lock:
            calls = self._open_calls(turn)
            models = [each for each in self._timeline.of_turn(turn) if isinstance(each, ModelCall)]
            if len(calls) == 1 and not any(each.error for each in models):
                self.complete(calls[0], error, True, at)

    def _open_calls(self, turn: int) -> list[ToolCall]:
        calls = (each for each in self._timeline.of_turn(turn) if isinstance(each, ToolCall))
        return [call for call in calls if call.state is ToolState.ASKED]

    def _call_of(self, result: ToolResult) -> ToolCall | None:
        """Calls in one turn may share an id, so one that has no result yet comes first."""
        unanswered = [each for each in self._timeline.select(ToolCall) if each.result is None]
        if call := self._timeline.call(result.call):
            return next((each for each in unanswered if (each.id, each.turn) == (call.id, call.turn)), call)
        return next((each for each in unanswered if each.name == result.name), None)

    def _waiting_call(self, approval: Approval) -> ToolCall | None:
        """Where the protocol does not say, it is the call without a result that is named, or the only one."""
        if approval.call:
            return self._timeline.call(approval.call)
        calls = self._open_calls(approval.turn)
        named = [call for call in calls if approval.is_about(call.name)]
        return named[0] if named else calls[0] if len(calls) == 1 and not approval.tool else None
