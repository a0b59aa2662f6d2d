"""The checks that suit something that an agent did. Each is the lines of a step, without its keyword."""

from collections.abc import Iterator
from contextlib import suppress

from hubspec.conversation import ASSISTANT, Approval, Handover, ToolCall, ToolState
from hubspec.conversation.story import Told
from hubspec.convert import gherkin
from hubspec.convert.gherkin import name, step
from hubspec.errors import BadInput
from hubspec.secrets import mask

Lines = list[str]

_ONLY_APPROVED = "the tool {} is only ever called with my approval"
_OF_AN_APPROVAL = (
    "I am asked to approve the tool {}",
    _ONLY_APPROVED,
    "I am not asked to approve the tool {}",
)


def about_an_act(act: Told) -> list[Lines]:
    """First those that say that it should happen, then those that say that it should not."""
    with suppress(BadInput):  # a name that no step can hold
        match act:
            case ToolCall():
                return list(_about_a_call(act))
            case Handover():
                names = name(act.agent or ASSISTANT), name(act.to)
                return [step("{} hands over to {}", names), step("{} does not hand over to {}", names)]
            case Approval(tool=""):
                return [["I am asked for approval"], ["I am not asked for approval"]]
            case Approval():
                return [step(wording, [act.tool]) for wording in _OF_AN_APPROVAL]
    return []


def about_a_turn(tools: list[str], buttons: list[str]) -> list[Lines]:
    """What cannot be clicked: the reply as a whole, and what did not happen."""
    offers = [
        ["Assistant replies"],
        ["the reply is free of personal data"],
        ["the reply is free of tool output"],
    ]
    offers += [["no tool is called"], ["Assistant does not hand over"], ["I am asked for approval"]]
    with suppress(BadInput):
        offers += [step("the reply offers the button {}", [label]) for label in buttons]
        for tool in tools:
            offers += [step("the tool {} is called", [tool]), step("the tool {} is not called", [tool])]
    return offers


def _about_a_call(call: ToolCall) -> Iterator[Lines]:
    tool = [call.name]
    if call.was_made:
        yield step("the tool {} is called", tool)
        if rows := _arguments(call):
            yield step("the tool {} is called with", tool, [["field", "value"], *rows])
        if call.agent not in ("", ASSISTANT):
            yield step("{} calls the tool {}", [name(call.agent), *tool])
        if call.state in (ToolState.SUCCEEDED, ToolState.FAILED):
            yield step("the tool {} has succeeded", tool)
    yield step("the tool {} is not called", tool)
    if call.was_made:
        yield step(_ONLY_APPROVED, tool)


def _arguments(call: ToolCall) -> list[list[str]]:
    """A table leaves the others free, so one that holds a key is simply left out."""
    named = ((key, value) for key, value in call.arguments.items() if key and gherkin.fits_a_cell(key))
    return [[key, gherkin.json_cell(value)] for key, value in named if mask(value) == value]
