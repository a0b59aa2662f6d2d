"""What to show beside a failure, so that nobody has to read logs."""

import time
from collections import Counter
from collections.abc import Sequence

from hubspec.conversation import Collaboration, Kind, Message, Transcript, story
from hubspec.text.wording import count, join, shorten

LAST_MESSAGES = 12


def diagnose(transcript: Transcript, collaborations: Sequence[Collaboration]) -> list[str]:
    last, messages = story.told(transcript)[-LAST_MESSAGES:], transcript.messages
    width = max((len(story.who(each, transcript)) for each in last), default=0)
    lines = ["Last messages:"] if last else []
    lines += [f"  {as_line(each, story.who(each, transcript).ljust(width))}" for each in last]
    for collaboration in collaborations[:1]:
        lines += progress(collaboration, [each for each in messages if each.channel == collaboration.channel])
    return lines


def as_line(event: story.Told, who: str) -> str:
    return f"{_clock(event.at)}  {who}  {_what(event) or '(empty)'}"


def _what(event: story.Told) -> str:
    if not isinstance(event, Message):
        return story.in_words(event)
    calls = "".join(f" [calls {call.name}]" for call in event.tool_calls)
    buttons = f" [buttons: {shorten(', '.join(event.buttons), 60)}]" if event.buttons else ""
    files = f" [attached: {shorten(', '.join(event.attachments), 60)}]" if event.attachments else ""
    words = shorten(event.text, 110) + calls + buttons + files
    return ("[error] " if event.kind is Kind.ERROR else "") + words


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
