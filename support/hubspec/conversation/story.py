"""A conversation as a reader follows it: the order of its events, and the words for what agents do."""

import json
from collections.abc import Sequence
from dataclasses import replace

from hubspec.conversation.events import (
    ASSISTANT,
    ME,
    AnyEvent,
    Approval,
    Handover,
    Message,
    ModelCall,
    Role,
    Source,
    ToolCall,
    ToolState,
)
from hubspec.conversation.transcript import Transcript
from hubspec.text.wording import elapsed, shorten

Told = Message | ToolCall | Handover | Approval

UNKNOWN_AGENT = "Unknown agent"
ONLY_THE_STAND_IN = "seen only by the stand-in"
ANSWERS = {None: "not answered", True: "approved", False: "declined"}
STATES = {state: str(state) for state in ToolState} | {
    ToolState.ASKED: "no result seen",
    ToolState.WAITING: "waits for my approval",
}


def in_order(events: Sequence[AnyEvent]) -> list[AnyEvent]:
    """By time, but a call that waited follows my answer, and words precede the calls that came with them."""
    mine = (each for each in reversed(events) if isinstance(each, Message) and each.role is Role.USER)
    began = {each.turn: each.at for each in mine if each.turn}
    # The stand-in sees a model's calls before the driver hears the words that the model wrote first.
    with_calls = (each for each in events if isinstance(each, ModelCall) and each.tool_calls)
    written = {(each.turn, each.reply.strip()): each.at for each in with_calls if each.reply}

    def placed(event: AnyEvent) -> tuple[tuple[float, bool], AnyEvent]:
        at = event.at
        if isinstance(event, ToolCall) and not event.message and at < began.get(event.turn, at):
            event = replace(event, at=began[event.turn])
            return (event.at, True), event
        if isinstance(event, Message) and event.role is Role.AGENT:
            at = min(at, written.get((event.turn, event.text.strip()), at))
        return (at, at != event.at), event

    return [event for _, event in sorted(map(placed, events), key=lambda pair: pair[0])]


def told(transcript: Transcript) -> list[Told]:
    """What was said and done, in order. A message that only carries calls is left to them."""
    with_calls = {each.message for each in transcript.events if isinstance(each, ToolCall)}
    events = (each for each in in_order(transcript.events) if isinstance(each, Told))
    return [
        each for each in events if not isinstance(each, Message) or each.text or each.id not in with_calls
    ]


def who(event: AnyEvent, transcript: Transcript) -> str:
    """On a team, "Assistant" stands for a speaker who is not known."""
    if isinstance(event, Message) and event.role is not Role.AGENT:
        is_mine = event.speaker == ME and 0 < event.turn <= len(transcript.turns)
        user = transcript.turns[event.turn - 1].user if is_mine else ""
        return f"{ME}, as {user}" if user else event.speaker
    agents = transcript.agents
    if not event.agent:
        return agents[0] if len(agents) == 1 else UNKNOWN_AGENT
    is_unknown = event.agent == ASSISTANT and len(agents) > 1 and ASSISTANT not in agents
    return UNKNOWN_AGENT if is_unknown else event.agent


def only_the_stand_in_saw(event: AnyEvent) -> bool:
    return event.seen_by == (Source.STAND_IN,)


def in_words(act: ToolCall | Handover | Approval) -> str:
    """One short line, to follow the agent's name."""
    if isinstance(act, Handover):
        words = f"hands over to {act.to}" + " (failed)" * act.failed
    elif isinstance(act, Approval):
        words = f"asks for approval: {shorten(act.tool or act.asked, 90)}"
        words += f" ({ANSWERS[None]})" if act.approved is None else ""
    else:
        arguments = json.dumps(act.arguments, ensure_ascii=False, default=repr) if act.arguments else ""
        words = f"calls {act.name} {shorten(arguments, 60)}".rstrip() + f": {STATES[act.state]}"
        words += f" in {elapsed(act.seconds)}" if act.was_made and act.seconds else ""
    words += f", {ONLY_THE_STAND_IN}" if only_the_stand_in_saw(act) else ""
    result = shorten(act.result or "", 80) if isinstance(act, ToolCall) else ""
    return f"[{words}] {result}".rstrip()
