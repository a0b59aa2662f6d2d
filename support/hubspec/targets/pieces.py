"""What a driver makes of one request: pieces, as they arrive. A room turns them into events."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from hubspec.conversation import Approval, Handover, Message, Tokens, ToolCall, ToolResult
from hubspec.errors import Unreadable
from hubspec.net.http import Response
from hubspec.net.statuses import rejection, stated_error
from hubspec.text.wording import shorten

_FILTERED = re.compile(r'"code"\s*:\s*"content_(filter|policy_violation)"')


@dataclass(frozen=True)
class Answer:
    """A reply, or one piece of a streamed one."""

    text: str
    thinking: str = ""
    tool_calls: Sequence[ToolCall] = ()
    """Those that are left to me to run. A call that the target runs is a piece of its own."""
    is_error: bool = False
    """The bot says that it could not answer; `text` is how it says so."""
    raw: Any = None
    cut_off: bool = False
    """The bot says that a limit ended it early."""
    is_draft: bool = False
    """It counts only if no piece of the same message follows that is not a draft."""
    is_withdrawn: bool = False
    """The drafts with this key turned out not to be for me, so they make no message."""
    agent: str = ""
    """Who says it, if the protocol tells."""
    key: str = ""
    """Tells one message from another. Without it, a message ends at any piece that is not an Answer."""
    buttons: Mapping[str, str] = field(default_factory=dict)
    """By label, each with what is sent when it is pressed."""


Piece = Answer | ToolCall | ToolResult | Handover | Approval | Tokens
"""Give each call, hand-over and approval once. `Tokens` are those of one model call, and are added up."""

Ask = Callable[[Sequence[Message]], Answer | Iterable[Piece]]
"""Makes one request, given the conversation up to and including the message to answer.

For a stream, it yields each piece as it comes, and raises if the stream stops short of its end.
"""

Resume = Callable[[Sequence[Approval]], Iterable[Piece]]
"""Like `Ask`, for my answers to the approvals that the last request ended with. Each has its `approved`."""


def error_in(response: Response, **what_to_check: str) -> Answer:
    """A 500 or a content filter's 400 is the bot's own failure. Any other status raises Broken."""
    if response.status != 500 and not (response.status == 400 and _FILTERED.search(response.text)):
        raise rejection(response, **what_to_check)
    reason = stated_error(response) or f"HTTP {response.status} {shorten(response.text, 300)}".strip()
    return Answer(reason, is_error=True)


@contextmanager
def making_sense(sent: object) -> Iterator[None]:
    """Around the reading of something that may lack a field, or have one of the wrong type."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError):
        raise Unreadable(
            f"The target sent something that its protocol does not allow: {shorten(str(sent), 200)}",
            cure="Check the profile's kind, and the version of the protocol that the target speaks.",
        ) from None


def unknown_event(name: object) -> Unreadable:
    return Unreadable(
        f'The target sent an event that hubspec does not know, "{shorten(str(name), 60)}", '
        "so the turn cannot be read.",
        cure="Check the profile's kind, and whether the target speaks a later version of its protocol.",
    )


def cut_stream(end: str) -> Unreadable:
    """`end` is what should have ended it."""
    return Unreadable(f"The stream closed before {end}, so the turn is incomplete.")
