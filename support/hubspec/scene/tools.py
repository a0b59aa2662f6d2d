"""The tools that an agent calls while it answers."""

from collections.abc import Mapping

from hubspec.checks.fields import as_text, differences
from hubspec.conversation import Message, ToolCall
from hubspec.errors import Failed
from hubspec.scene.scene import Scene
from hubspec.text.wording import quoted, shorten


class Tools:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def expect_call(self, name: str, tool: str, arguments: Mapping[str, str]) -> None:
        replies = self._scene.replies

        def mismatches() -> list[list[str]]:
            calls = _calls(replies.wait(name))
            return [differences(call.arguments, arguments) for call in calls if call.name == tool]

        replies.wait(name)
        self._scene.waiting.settle(lambda: [] in mismatches())
        if not (found := mismatches()):
            others = [call.name for call in _calls(replies.wait(name))]
            instead = f"it called {quoted(others)}" if others else "it called no tool"
            raise Failed(f'{name} did not call the tool "{tool}": {instead}.')
        if all(found):
            details = ["; ".join(wrong) for wrong in found]
            raise Failed(f'{name} called the tool "{tool}", but with other arguments:', details=details)

    def expect_no_call(self, name: str | None = None, tool: str | None = None) -> None:
        reply = self._scene.replies.final(name)
        for message in reply:
            for call in message.tool_calls:
                if tool in (None, call.name):
                    details = [shorten(as_text(call.arguments))]
                    raise Failed(f'{message.speaker} called the tool "{call.name}":', details=details)
        if not any(message.text.strip() or message.tool_calls for message in reply):
            raise Failed("The reply is empty, so it shows nothing about tools.")


def _calls(messages: list[Message]) -> list[ToolCall]:
    return [call for message in messages for call in message.tool_calls]
