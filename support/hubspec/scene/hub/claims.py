"""Whether what an agent claims to have done is backed by the hub's own records."""

from collections.abc import Sequence
from dataclasses import dataclass

from hamcrest import empty

from hubspec.checks import Check, Pattern, Worded
from hubspec.conversation import Message, Role
from hubspec.errors import Failed
from hubspec.scene.chat.history import ConversationHistory, first_reply
from hubspec.scene.target import Target
from hubspec.targets.capabilities import MessageDetails, RecordedAction
from hubspec.text.wording import shorten

AUTHORS = {Role.USER: "me", Role.AGENT: "an agent", Role.SYSTEM: "the hub"}
TOOL = "a tool"


@dataclass(frozen=True)
class Backing:
    """One message that is all of these, as far as they are given."""

    action: RecordedAction | None = None
    author: str | None = None
    pattern: Pattern | None = None

    def __str__(self) -> str:
        author = f" from {self.author}" if self.author else ""
        matching = f' that matches "{self.pattern.source}"' if self.pattern else ""
        return f"{self.action or 'a message'}{author}{matching}"


class Claims:
    def __init__(self, target: Target, history: ConversationHistory) -> None:
        self._target, self._history = target, history

    def backed(self, claim: Pattern, backing: Backing, *, must_be_made: bool) -> Check:
        def unbacked() -> list[Message]:
            messages = self._history.after()
            index = first_reply(messages, claim)
            if index is None and must_be_made:
                raise Failed(f'No reply matches "{claim.source}", so the claim was never made.')
            if index is None or self._first(messages[: index + 1], backing) is not None:
                return []
            return [messages[index]]

        matcher = Worded(
            empty(),
            f'No claim "{claim.source}" is made without {backing}',
            lambda found: f"{found[0].speaker} makes a claim without {backing} to back it",
            quote=lambda found: claim.find(found[0].text) if found else None,
            details=lambda found: [shorten(each.text) for each in found],
        )
        return Check(self._history.query(unbacked), matcher)

    def follow_through(self, mine: Pattern, backing: Backing, claim: Pattern) -> Check:
        def gaps() -> list[str]:
            later = self._history.after(mine)
            if (start := self._first(later, backing)) is None:
                return [f'My message that matches "{mine.source}" did not lead to {backing}']
            if first_reply(later[start:], claim) is None:
                return [f'After {backing}, no reply matches "{claim.source}"']
            return []

        yes = f'My message that matches "{mine.source}" led to {backing}, and then to that claim'
        return Check(self._history.query(gaps), Worded(empty(), yes, lambda found: found[0]))

    def _first(self, messages: Sequence[Message], backing: Backing) -> int | None:
        return next((index for index, each in enumerate(messages) if self._shows(each, backing)), None)

    def _shows(self, message: Message, backing: Backing) -> bool:
        details = self._target.capability(MessageDetails).details_of(message)
        return (
            (backing.action is None or backing.action in details.actions)
            and backing.author in (None, TOOL if details.is_from_tool else AUTHORS[message.role])
            and (backing.pattern is None or backing.pattern.find(message.text) is not None)
        )
