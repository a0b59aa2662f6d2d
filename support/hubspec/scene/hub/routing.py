"""What the hub's router makes of my messages."""

from collections.abc import Mapping
from functools import cache

from hamcrest import has_item

from hubspec.checks import Check, Pattern, Worded, fields
from hubspec.errors import NothingToCheck
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.chat.history import is_mine
from hubspec.scene.core import Core, Part
from hubspec.targets.capabilities import Intents, MessageDetails, Routing
from hubspec.text.wording import shorten


class Router(Part):
    def __init__(self, core: Core, chat: Chatting) -> None:
        super().__init__(core)
        self._chat = chat

    def intent(self, intent: str) -> Check:
        exchange = self._turns.last
        router = self._target.capability(Intents, exchange.room)
        read = cache(lambda: [router.classify(exchange.question.text, exchange.setting)])
        matcher = Worded(has_item(intent), f"as {intent}", lambda found: f"as {found[0]}, not as {intent}")
        return Check.of(f'The hub classifies "{exchange.question.text}"', read, self._scopes.now, matcher)

    def route(self, text: str, expected: Mapping[str, str]) -> Check:
        self._turns.preparation.use()
        router = self._target.capability(Routing, self._chat.room)
        read = cache(lambda: dict(router.route(text, self._chat.editor.surroundings)))
        routes = f'The hub routes "{shorten(text, 60)}"'
        matcher = _with_fields(expected, f"{routes} like that", f"{routes} differently")
        return Check.of("", read, self._scopes.now, matcher)

    def decision(self, pattern: Pattern, expected: Mapping[str, str]) -> Check:
        mine = [each for each in self._target.messages_in(self._chat.room) if is_mine(each, pattern)]
        if not mine:
            raise NothingToCheck(f'No message of mine matches "{pattern.source}".')
        about = f'on "{shorten(mine[-1].text, 60)}"'
        decision = dict(self._target.capability(MessageDetails).details_of(mine[-1]).decision)
        yes, no = f"The hub decided just that {about}", f"The hub decided otherwise {about}"
        scope, missing = self._scopes.conversation.at_once(), f"The hub recorded no decision {about}"
        return Check.of("", lambda: decision or None, scope, _with_fields(expected, yes, no), missing)


def _with_fields(expected: Mapping[str, str], yes: str, no: str) -> Worded:
    def differently(found: object) -> str:
        return f"{no}: {'; '.join(fields.differences(found, expected))}"

    return Worded(fields.has_fields(expected), yes, differently)
