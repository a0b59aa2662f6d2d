"""Who in a channel takes up a message that mentions nobody."""

import re
from collections.abc import Sequence

from hubspec.practice.agents import Speaker
from hubspec.practice.messages import Message

ROLL_CALL_ANSWERS = 2

_REQUEST = re.compile(r"\?|^(how|what|why|where|when|can|could|please|help|show|explain|review|fix) ")
_ROLL_CALL = re.compile(r"\b(who('s| is) here|anyone here|roll call)\b")


def volunteers(message: Message, agents: Sequence[Speaker]) -> list[Speaker]:
    """Those whom it names; or else, if it asks for something, the first whose field it touches."""
    text = message.content.strip().lower()
    words = set(re.findall(r"[\w-]+", text))
    if named := [agent for agent in agents if agent.name.lower() in words]:
        return named
    if not _REQUEST.search(text):
        return []
    if _ROLL_CALL.search(text):
        return list(agents[:ROLL_CALL_ANSWERS])
    return [agent for agent in agents if words & {field.lower() for field in agent.expertise}][:1]
