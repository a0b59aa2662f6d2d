"""How the hub handles what I say: where it routes it, and holding the agents back."""

from collections.abc import Mapping
from typing import Any

from hubspec.checks import fields
from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.conversation import Kind, Message, Role
from hubspec.errors import Failed
from hubspec.scene.scene import Scene
from hubspec.targets.capabilities import Interjections, Routing
from hubspec.targets.details import MessageDetails
from hubspec.text.wording import count, shorten


class Handling:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._chat = scene, scene.chat

    def hold(self) -> None:
        """A reply that is under way is called off, so nothing waits for it any more."""
        room = self._scene.capability(Interjections, self._chat.room)
        room.interject()
        self._scene.session.refresh()
        self._scene.begin_action()
        for exchange in self._chat.exchanges[-1:]:
            exchange.excused.update(exchange.addressed)

    def expect_route(self, text: str, expected: Mapping[str, str]) -> None:
        self._scene.preparation.use()
        route = self._scene.capability(Routing, self._chat.room).route(text, self._chat.surroundings)
        _compare(f'The hub routes "{shorten(text, 60)}" differently', route, expected)

    def expect_decision(self, pattern: Pattern, expected: Mapping[str, str]) -> None:
        self._scene.replies.wait_for_previous()
        mine = [each for each in self._chat.room.read() if each.role is Role.USER]
        message = next((each for each in reversed(mine) if pattern.find(each.text) is not None), None)
        if message is None:
            raise Failed(f'No message of mine matches "{pattern.source}".')
        about = f'"{shorten(message.text, 60)}"'
        if not (decision := self._scene.capability(MessageDetails).details_of(message).decision):
            raise Failed(f"The hub recorded no decision on {about}.")
        _compare(f"The hub decided otherwise on {about}", decision, expected)

    def expect_recent_replies(self, name: str, amount: Amount) -> None:
        scene, agent = self._scene, self._chat.member(name)

        def so_far() -> int:
            return sum(each.is_answer and bool(each.text.strip()) for each in self._recent(agent))

        scene.replies.wait_for_previous()
        scene.waiting.settle(lambda: amount.is_open and so_far() in amount)
        if so_far() not in amount:
            raise Failed(f"Since my last action {name} has replied {count(so_far(), 'time')}, not {amount}.")

    def expect_reply_or_change(self, name: str) -> None:
        scene, agent = self._scene, self._chat.member(name)

        def responded() -> bool:
            heard = self._recent(agent)
            return any(
                each.kind is Kind.FILE_CHANGE or (each.is_answer and each.text.strip()) for each in heard
            )

        exchange = self._chat.last
        scene.waiting.until(
            responded,
            seconds=scene.profile.timeouts.reply,
            otherwise=lambda: f"{name} neither replied nor proposed a file change",
        )
        if not any(each.is_answer for each in self._recent(agent)):
            exchange.excused.add(agent)

    def _recent(self, agent: str) -> list[Message]:
        messages = self._scene.since_last_action()
        self._scene.replies.refuse_errors(messages)
        return [each for each in messages if each.speaker == agent]


def _compare(complaint: str, found: Mapping[str, Any], expected: Mapping[str, str]) -> None:
    if differences := fields.differences(dict(found), expected):
        raise Failed(f"{complaint}: {'; '.join(differences)}.")
