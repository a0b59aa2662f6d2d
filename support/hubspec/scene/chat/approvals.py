"""A target that asks before it acts, and my answer."""

from collections.abc import Sequence
from functools import partial

from hubspec.checks import Check, Worded
from hubspec.conversation import Approval, Sight, ToolCall
from hubspec.errors import NothingToCheck
from hubspec.scene.chat.acts import Acts, Tense
from hubspec.scene.chat.tool_names import ToolNames
from hubspec.targets import capabilities
from hubspec.text.wording import quoted, shorten


class Approvals(Acts):
    def request(self, tool: str | None = None) -> Check:
        def read() -> list[Approval]:
            ToolNames(self._target).vet([tool] if tool else [])
            return self._events(Approval, Tense.PRESENT)

        def fitting(approvals: Sequence[Approval]) -> list[Approval]:
            return [each for each in approvals if not tool or each.is_about(tool)]

        def details(approvals: Sequence[Approval]) -> list[str]:
            made = [call.name for call in self._events(ToolCall, Tense.PRESENT) if call.was_made]
            asked = [f"Asked: {shorten(each.tool or each.asked)}" for each in approvals]
            return asked or ([f"The target called {quoted(made)}."] if made else [])

        what = f'to approve the tool "{tool}"' if tool else "for approval"
        matcher = Worded(
            fitting, f"I was asked {what}", f"I was not asked {what}", lasting=True, details=details
        )
        return self._check(Tense.PRESENT, read, matcher, {Sight.APPROVALS})

    def answer(self, *, approve: bool) -> None:
        """All that waits, since a target goes on only when it has every answer."""
        self._turns.wait(to_move_on=True)
        exchange = self._turns.last
        if not (waiting := self._turns.waiting_approvals):
            verb = "approve" if approve else "decline"
            raise NothingToCheck(f"Nothing is waiting for my approval, so there is nothing to {verb}.")
        room = self._target.capability(capabilities.Approvals, exchange.room)
        self._turns.send(exchange.room, exchange.addressed, partial(room.resume, waiting, approve=approve))
