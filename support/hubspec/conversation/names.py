"""Which agent a name means, and which functions are a framework's own and so no tools."""

import re
from collections.abc import Iterable, Sequence

from hubspec.conversation.events import ToolCall

_TRANSFER = re.compile(r"(?:transfer|hand_?off|hand_?over|delegate)(?:_back)?_to_(.+)", re.IGNORECASE)
ANY_TRANSFER, ITS_ARGUMENT = "transfer_to_agent", "agent_name"
"""ADK has one function for all hand-overs."""
_PLUMBING = re.compile(r"adk_request_confirmation|set_model_response|final_result(_\w+)?")
"""ADK asks for approval with the first. ADK and Pydantic AI take a structured answer with the others."""


def letters(name: str) -> str:
    """Frameworks turn "Billing Desk" into billing_desk, and the like."""
    return re.sub(r"[\W_]", "", name.casefold())


def agent_named(name: str, agents: Sequence[str]) -> str | None:
    """Its name as listed. "billing_agent" is Billing, unless both are listed."""
    for form in (letters, lambda each: letters(each).removesuffix("agent")):
        if found := [agent for agent in agents if form(agent) == form(name)]:
            return found[0]
    return None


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
