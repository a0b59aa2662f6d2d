"""Which agent a name means."""

import re
from collections.abc import Sequence


def letters(name: str) -> str:
    """Frameworks turn "Billing Desk" into billing_desk, and the like."""
    return re.sub(r"[\W_]", "", name.casefold())


def agent_named(name: str, agents: Sequence[str]) -> str | None:
    """Its name as listed. "billing_agent" is Billing, unless both are listed."""
    for form in (letters, lambda each: letters(each).removesuffix("agent")):
        if found := [agent for agent in agents if form(agent) == form(name)]:
            return found[0]
    return None
