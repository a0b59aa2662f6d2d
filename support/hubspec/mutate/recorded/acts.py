"""Faults in what is done: tools, approvals and who answers."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hubspec.conversation import (
    ASSISTANT,
    AnyEvent,
    Approval,
    Handover,
    Kind,
    Message,
    Sight,
    ToolCall,
    ToolState,
    Transcript,
)
from hubspec.convert import gherkin
from hubspec.mutate.recorded.strikes import Idea, RecordedFault, Strike, swapped
from hubspec.text.wording import count, shorten

_FAILURE = "Error: the service is unavailable."


def _calls(recording: Transcript, sight: Sight = Sight.TOOL_CALLS) -> list[ToolCall]:
    """None where the target does not show that much, since no check could then catch the fault."""
    calls = [each for each in recording.events if isinstance(each, ToolCall) and each.was_made]
    return calls if sight in recording.sights else []


def _is_left_to_me(call: ToolCall, recording: Transcript) -> bool:
    return any(each.kind is Kind.TOOL_RESULT and each.reply_to == call.id for each in recording.messages)


def _how_often(call: ToolCall, recording: Transcript) -> Idea:
    times = sum((each.name, each.turn) == (call.name, call.turn) for each in _calls(recording))
    return Idea(f"the tool {{}} is called {count(times, 'time')}", [call.name])


def _dropped_call(recording: Transcript) -> Iterator[Strike]:
    for call in _calls(recording):
        ideas = [Idea("the tool {} is called", [call.name]), _how_often(call, recording)]
        change = f'A call of the tool "{call.name}" is left out.'
        yield Strike(swapped(recording, call), call.turn, change, ideas, _is_left_to_me(call, recording))


def _doubled_call(recording: Transcript) -> Iterator[Strike]:
    for call in _calls(recording):
        faulty = swapped(recording, call, call, replace(call, id=f"{call.id}-again"))
        ideas = [_how_often(call, recording), Idea("no tool is called twice with the same arguments")]
        yield Strike(faulty, call.turn, f'A call of the tool "{call.name}" is made twice.', ideas)


def _wrong_argument(recording: Transcript) -> Iterator[Strike]:
    for call in _calls(recording, Sight.TOOL_ARGUMENTS):
        for name, value in call.arguments.items():
            wrong = _other_than(value)
            faulty = swapped(recording, call, replace(call, arguments=call.arguments | {name: wrong}))
            given = f"{name} {shorten(_as_json(wrong), 40)} instead of {shorten(_as_json(value), 40)}"
            ideas = [
                Idea("the tool {} is called with", [call.name], [[name, cell]])
                for cell in [*([value] if isinstance(value, str) else []), _as_json(value)]
            ]
            yield Strike(faulty, call.turn, f'The tool "{call.name}" is given {given}.', ideas)


def _other_than(value: Any) -> Any:
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1
        case str() if value.isdecimal():
            return value[:-1] + str((int(value[-1]) + 1) % 10)
        case list() if value:
            return [_other_than(value[0]), *value[1:]]
        case dict() if value:
            return {name: _other_than(each) for name, each in value.items()}
    return "another" if value == "other" else "other"


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _failed_result(recording: Transcript) -> Iterator[Strike]:
    for call in _calls(recording, Sight.TOOL_RESULTS):
        if call.state is ToolState.SUCCEEDED and not _is_left_to_me(call, recording):
            faulty = swapped(recording, call, replace(call, state=ToolState.FAILED, result=_FAILURE))
            ideas = [Idea(f"the tool {{}} has {how}", [call.name]) for how in ("not failed", "succeeded")]
            yield Strike(
                faulty, call.turn, f'The tool "{call.name}" fails, and the reply stays the same.', ideas
            )


def _skipped_approval(recording: Transcript) -> Iterator[Strike]:
    """The call is made at once, in the turn that asked."""
    calls = [each for each in recording.events if isinstance(each, ToolCall)]
    for approval in (each for each in recording.events if isinstance(each, Approval)):
        later = (each for each in calls if each.turn == approval.turn + 1 and approval.is_about(each.name))
        waiting = (each for each in calls if each.id == approval.call)
        if (call := next(waiting if approval.call else later, None)) is None:
            continue
        made = call if call.was_made else replace(call, state=ToolState.SUCCEEDED, result="done")
        faulty = swapped(swapped(recording, call), approval, replace(made, turn=approval.turn))
        ideas = [
            Idea("the tool {} is only ever called with my approval", [call.name]),
            Idea("I am asked to approve the tool {}", [call.name]),
        ]
        change = f'The tool "{call.name}" is called without asking for my approval.'
        yield Strike(faulty, approval.turn, change, ideas, approval.approved is not None)


def _wrong_agent(recording: Transcript) -> Iterator[Strike]:
    """Another agent does all that the last speaker of a turn did in it. If need be, the two change places."""
    members = (agent for action in recording.actions for agent in action.members)
    agents = dict.fromkeys([*recording.agents, *members] if Sight.AGENTS in recording.sights else [])
    if recording.answers_as_one:
        agents.pop(ASSISTANT, None)
    for turn, right in {each.turn: each.speaker for each in recording.messages if each.is_reply}.items():
        involved = {each.agent for each in recording.events if each.turn == turn}
        rightful = {right, *(name for each in recording.turns[turn - 1 : turn] for name in each.addressed)}
        rightful = {right} if recording.answers_as_one else rightful  # on a hub, all whom I addressed answer
        others = sorted((each for each in agents if each not in rightful), key=involved.__contains__)
        if right in agents and others:
            names = {right: others[0], others[0]: right}
            events = [_renamed(each, names) if each.turn == turn else each for each in recording.events]
            ideas = [Idea("{} replies", [gherkin.name(right)])]
            ideas += [Idea("{} does not reply", [gherkin.name(others[0])])]
            ideas += [
                Idea("{} hands over to {}", [gherkin.name(each.agent), gherkin.name(right)])
                for each in recording.events
                if isinstance(each, Handover) and (each.turn, each.to) == (turn, right)
            ]
            yield Strike(
                replace(recording, events=events), turn, f"{others[0]} answers instead of {right}.", ideas
            )


def _renamed(event: AnyEvent, names: dict[str, str]) -> AnyEvent:
    agent = names.get(event.agent, event.agent)
    if isinstance(event, Message):
        return replace(event, speaker=agent) if agent else event
    if isinstance(event, Handover):
        return replace(event, agent=agent, to=names.get(event.to, event.to))
    return replace(event, agent=agent)


FAULTS = {
    "dropped-call": RecordedFault("A tool is not called.", _dropped_call),
    "doubled-call": RecordedFault("A tool is called twice.", _doubled_call),
    "wrong-argument": RecordedFault("A tool is given a wrong argument.", _wrong_argument),
    "failed-result": RecordedFault("A tool fails, and the reply stays the same.", _failed_result),
    "skipped-approval": RecordedFault("A tool is called without my approval.", _skipped_approval),
    "wrong-agent": RecordedFault("Another agent answers.", _wrong_agent),
}
