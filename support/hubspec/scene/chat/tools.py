"""The tools that agents call while they answer."""

from collections.abc import Mapping, Sequence
from typing import Any

from hamcrest import all_of, anything, has_item, has_property
from hamcrest.core.matcher import Matcher

from hubspec.checks import fields
from hubspec.checks.queries import Evidence, Query
from hubspec.checks.verifying import Check
from hubspec.checks.worded import Worded
from hubspec.conversation import Sight, ToolCall
from hubspec.scene.cast import Cast
from hubspec.scene.scopes import Scopes
from hubspec.scene.turns import Turns
from hubspec.text.wording import quoted, shorten


class Tools:
    def __init__(self, scopes: Scopes, turns: Turns, cast: Cast) -> None:
        self._scopes, self._turns, self._cast = scopes, turns, cast

    def call(
        self, name: str | None = None, tool: str | None = None, arguments: Mapping[str, str] | None = None
    ) -> Check:
        """For my last message. Whatever is left out may be anything."""
        agent = name and self._cast.member(name)
        wanted: Matcher[Any] = all_of(
            has_property("name", tool or anything()),
            has_property("arguments", fields.has_fields(arguments or {})),
        )

        def yes(calls: Sequence[ToolCall]) -> str:
            call = next(filter(wanted.matches, calls))
            return f'{name or call.agent} called the tool "{call.name}"'

        def no(calls: Sequence[ToolCall]) -> str:
            if any(call.name == tool for call in calls):
                return f'{name} called the tool "{tool}", but with other arguments'
            instead = quoted(call.name for call in calls) or "no tool"
            return (
                f'{name} did not call the tool "{tool}": it called {instead}'
                if tool
                else "No tool was called"
            )

        def details(calls: Sequence[ToolCall]) -> list[str]:
            if made := list(filter(wanted.matches, calls)):
                return [shorten(fields.as_text(made[0].arguments))]
            return [
                "; ".join(fields.differences(call.arguments, arguments or {}))
                for call in calls
                if call.name == tool
            ]

        def read() -> list[Evidence[list[ToolCall]]]:
            reply, calls = self._turns.reply(agent), self._turns.calls(agent)
            has_substance = calls or any(each.text.strip() for each in reply)
            return [Evidence("", calls, all(each.whole for each in reply))] if has_substance else []

        sees = {Sight.MESSAGES, Sight.TOOL_CALLS, *([Sight.TOOL_ARGUMENTS] if arguments else [])}
        query = Query(
            read,
            self._scopes.reply(agent),
            sees=sees,
            missing="The reply is empty, so it shows nothing about tools",
        )
        return Check(query, Worded(has_item(wanted), yes, no, lasting=True, details=details))
