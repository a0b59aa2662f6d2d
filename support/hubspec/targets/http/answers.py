"""Find the reply in a bot's JSON."""

from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from hubspec.conversation import ToolCall
from hubspec.errors import Unreadable
from hubspec.net.http import Response
from hubspec.net.statuses import rejection
from hubspec.protocols.parsing import tool_call
from hubspec.targets.http.settings import HttpSettings
from hubspec.targets.http.templates import as_text
from hubspec.targets.single_agent import Answer
from hubspec.text.wording import shorten


def search(path: str | None, data: Any) -> Any:
    try:
        return None if path is None else jmespath.search(path, data)
    except JMESPathError as error:
        raise Unreadable(f'"{path}" does not fit the answer: {shorten(str(error))}') from None


def read_answer(response: Response, settings: HttpSettings) -> Answer:
    if not response.ok and not (response.status in (400, 422, 500) and _reports_error(response, settings)):
        raise rejection(response)
    data = response.json()
    if error := search(settings.error, data):
        return Answer(as_text(error), is_error=True, raw=data)
    reply, calls = search(settings.reply, data), _tool_calls(search(settings.tool_calls, data))
    if reply is None and not calls:
        raise Unreadable(
            f'The answer has nothing at "{settings.reply}": {shorten(as_text(data))}',
            cure='Set "reply" in the profile to where the text is.',
        )
    several = isinstance(reply, list) and all(isinstance(each, str) for each in reply)
    text = "" if reply is None else "\n\n".join(reply) if several else as_text(reply)
    return Answer(text, tool_calls=calls, raw=data)


def _reports_error(response: Response, settings: HttpSettings) -> bool:
    try:
        return bool(search(settings.error, response.json()))
    except Unreadable:
        return False


def _tool_calls(found: Any) -> list[ToolCall]:
    calls = []
    for each in found if isinstance(found, list) else [found] if found else []:
        call = each.get("function", each) if isinstance(each, dict) else {"name": each}
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise Unreadable(
                f"A tool call has no name: {shorten(as_text(each))}",
                cure='Let "tool_calls" reshape it, as in "actions[].{name: tool, arguments: input}".',
            )
        calls.append(tool_call(call["name"], call.get("arguments")))
    return calls
