"""What to show beside a failure, so that nobody has to read logs."""

import time
from collections import Counter
from collections.abc import Sequence

from hubspec.conversation import (
    AnyEvent,
    Approval,
    Collaboration,
    Handover,
    Kind,
    Message,
    ToolCall,
)
from hubspec.text.wording import count, join, shorten

LAST_MESSAGES = 12


Shown = Message | ToolCall | Handover | Approval


def diagnose(
    messages: Sequence[Message], collaborations: Sequence[Collaboration], events: Sequence[AnyEvent] = ()
) -> list[str]:
    acts = (each for each in events if isinstance(each, ToolCall | Handover | Approval))
    shown: list[Shown] = [*messages, *(each for each in acts if not getattr(each, "message", ""))]
    last = sorted(shown, key=lambda each: each.at)[-LAST_MESSAGES:]
    width = max((len(_who(each)) for each in last), default=0)
    lines = ["Last messages:", *(f"  {as_line(each, width)}" for each in last)] if last else []
    for collaboration in collaborations[:1]:
        lines += progress(collaboration, [each for each in messages if each.channel == collaboration.channel])
    return lines


def as_line(event: Shown, width: int = 0) -> str:
    return f"{_clock(event.at)}  {_who(event):<{width}}  {_what(event) or '(empty)'}"


def _who(event: Shown) -> str:
    return event.speaker if isinstance(event, Message) else event.agent or "?"


def _what(event: Shown) -> str:
    if isinstance(event, Handover):
        return f"[hands over to {event.to}]"
    if isinstance(event, Approval):
        return f"[asks for approval: {shorten(event.tool or event.asked, 90)}]"
    if isinstance(event, ToolCall):
        return f"[calls {event.name}: {event.state}] {shorten(event.result or '', 80)}".rstrip()
    calls = "".join(f" [calls {call.name}]" for call in event.tool_calls)
    return ("[error] " if event.kind is Kind.ERROR else "") + shorten(event.text, 110) + calls


def progress(collaboration: Collaboration, messages: Sequence[Message]) -> list[str]:
    """How a collaboration stands, given the messages of its channel."""
    spoken = Counter(message.speaker for message in messages if message.is_answer)
    errors = Counter(message.speaker for message in messages if message.kind is Kind.ERROR)
    agents = dict.fromkeys([*collaboration.team, *spoken])
    tasks = Counter(task.status for task in collaboration.tasks)
    (rounds, most_rounds), (turns, most_turns) = collaboration.rounds, collaboration.turns
    budget = f"{rounds} of {count(most_rounds, 'round')}, {turns} of {count(most_turns, 'message')}"
    facts = {
        "Phases": " -> ".join(f"{change.phase} ({_clock(change.at)})" for change in collaboration.history),
        "Messages": ", ".join(f"{agent} {spoken[agent]}" for agent in agents),
        "Silent": join(agent for agent in agents if not spoken[agent]) or "nobody",
        "Errors": ", ".join(f"{agent} {number}" for agent, number in errors.items()),
        "Hand-offs": str(sum(message.kind is Kind.HANDOFF for message in messages)),
        "Budget": f"{budget}; discussion {collaboration.discussion.replace('_', ' ')}" if most_turns else "",
        "Recap": collaboration.final_recap or collaboration.planning_recap,
        "Tasks": ", ".join(f"{number} {status}" for status, number in tasks.items()) or "none",
    }
    heading = f"Collaboration {collaboration.id[:8]}:"
    return [heading, *(f"  {name + ':':<11}{fact}" for name, fact in facts.items() if fact)]


def _clock(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(max(at, 0)))
