"""The tools that agents call while they answer."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hamcrest import all_of, anything, has_item, has_property
from hamcrest.core.matcher import Matcher

from hubspec.checks import Check, Evidence, Query, Worded, fields
from hubspec.conversation import Sight, ToolCall
from hubspec.errors import Failed
from hubspec.scene.core import Part
from hubspec.text.wording import quoted, shorten


class Tools(Part):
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
            if not tool:
                return "No tool was called"
            instead = quoted(call.name for call in calls) or "no tool"
            return f'{name} did not call the tool "{tool}": it called {instead}'

        def details(calls: Sequence[ToolCall]) -> list[str]:
            if made := list(filter(wanted.matches, calls)):
                return [shorten(fields.as_text(made[0].arguments))]
            near = [call for call in calls if call.name == tool]
            return ["; ".join(fields.differences(call.arguments, arguments or {})) for call in near]

        def read() -> list[Evidence[list[ToolCall]]]:
            if error := self._target.context.blind_spots.get(Sight.TOOL_CALLS):
                raise error
            calls, is_whole = self._turns.calls(agent), all(each.whole for each in self._turns.reply(agent))
            _refuse_misspelling(tool or "", [call.name for call in calls])
            return [Evidence("", calls, is_whole)] if self._turns.has_substance(agent) else []

        sees = {Sight.MESSAGES, Sight.TOOL_CALLS, *([Sight.TOOL_ARGUMENTS] if arguments else [])}
        missing = "The reply is empty, so it shows nothing about tools"
        query = Query(read, self._scopes.reply(agent), sees=sees, missing=missing)
        return Check(query, Worded(has_item(wanted), yes, no, lasting=True, details=details))


def _refuse_misspelling(tool: str, called: Sequence[str]) -> None:
    """A slip in a name would make `does not call` pass whatever the agent did."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    if tool not in called and (near := [name for name in called if letters(name) == letters(tool)]):
        raise Failed(
            f'The agent called the tool "{near[0]}", which is not spelt "{tool}".',
            cure="Write the name as the target does.",
        )
