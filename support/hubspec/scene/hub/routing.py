"""What the hub's router makes of my messages."""

from collections.abc import Mapping
from functools import cache

from hamcrest import has_item

from hubspec.checks import fields
from hubspec.checks.patterns import Pattern
from hubspec.checks.queries import Query
from hubspec.checks.verifying import Check
from hubspec.checks.worded import Worded
from hubspec.conversation import Role
from hubspec.errors import Failed
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.scopes import Scopes
from hubspec.scene.target import Target
from hubspec.scene.turns import Turns
from hubspec.targets.capabilities import Intents, MessageDetails, Routing
from hubspec.text.wording import shorten


class Router:
    def __init__(self, target: Target, scopes: Scopes, turns: Turns, chat: Chatting) -> None:
        self._target, self._scopes, self._turns, self._chat = target, scopes, turns, chat

    def intent(self, intent: str) -> Check:
        exchange = self._turns.last
        router = self._target.capability(Intents, exchange.room)
        read = cache(lambda: [router.classify(exchange.question.text, exchange.setting)])
        query = Query.one(f'The hub classifies "{exchange.question.text}"', read, self._scopes.now)
        return Check(
            query, Worded(has_item(intent), f"as {intent}", lambda found: f"as {found[0]}, not as {intent}")
        )

    def route(self, text: str, expected: Mapping[str, str]) -> Check:
        self._turns.preparation.use()
        router = self._target.capability(Routing, self._chat.room)
        read = cache(lambda: dict(router.route(text, self._chat.editor.surroundings)))
        routes = f'The hub routes "{shorten(text, 60)}"'
        return Check(
            Query.one("", read, self._scopes.now),
            _with_fields(expected, f"{routes} like that", f"{routes} differently"),
        )

    def decision(self, pattern: Pattern, expected: Mapping[str, str]) -> Check:
        mine = [each for each in self._target.messages_in(self._chat.room) if each.role is Role.USER]
        message = next((each for each in reversed(mine) if pattern.find(each.text) is not None), None)
        if message is None:
            raise Failed(f'No message of mine matches "{pattern.source}".')
        about, details = (
            f'on "{shorten(message.text, 60)}"',
            self._target.capability(MessageDetails).details_of(message),
        )
        query = Query.one(
            "",
            lambda: dict(details.decision) or None,
            self._scopes.conversation.at_once(),
            f"The hub recorded no decision {about}",
        )
        return Check(
            query,
            _with_fields(
                expected, f"The hub decided just that {about}", f"The hub decided otherwise {about}"
            ),
        )


def _with_fields(expected: Mapping[str, str], yes: str, no: str) -> Worded:
    return Worded(
        fields.has_fields(expected),
        yes,
        lambda found: f"{no}: {'; '.join(fields.differences(found, expected))}",
    )
