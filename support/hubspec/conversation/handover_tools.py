"""Which functions hand over to an agent, or are a framework's own, and so do not count as tools."""

import re
from collections.abc import Iterable, Sequence

from hubspec.conversation.agent_names import agent_named
from hubspec.conversation.events import ToolCall

_TRANSFER = re.compile(r"(?:transfer|hand_?off|hand_?over|delegate)(?:_back)?_to_(.+)", re.IGNORECASE)
ANY_TRANSFER, ITS_ARGUMENT = "transfer_to_agent", "agent_name"
"""ADK has one function for all hand-overs."""
_PLUMBING = re.compile(r"adk_request_confirmation|set_model_response|final_result(_\w+)?")
"""ADK asks for approval with the first. ADK and Pydantic AI take a structured answer with the others."""


def receiver(call: ToolCall, agents: Sequence[str]) -> str | None:
    """To whom this call hands over. It must be an agent: `transfer_to_savings` may be a tool that pays."""
    if call.name == ANY_TRANSFER and isinstance(name := call.arguments.get(ITS_ARGUMENT), str):
        return agent_named(name, agents) or name
    found = _TRANSFER.fullmatch(call.name)
    return agent_named(found[1], agents) if found else None


def transfer_to(agent: str, functions: Iterable[str]) -> ToolCall | None:
    """The call that hands over to that agent, if one of these functions does."""
    calls = (ToolCall(name, {ITS_ARGUMENT: agent} if name == ANY_TRANSFER else {}) for name in functions)
    return next((call for call in calls if receiver(call, [agent])), None)


def is_plumbing(name: str) -> bool:
    return bool(_PLUMBING.fullmatch(name))
