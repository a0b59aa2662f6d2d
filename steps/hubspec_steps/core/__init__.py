"""Phrases for any chat agent."""

from hubspec_steps.core import (
    alternatives,
    approvals,
    budgets,
    buttons,
    chat,
    facts,
    handovers,
    judge,
    looking_back,
    model,
    text,
    tools,
)

__all__ = [
    "alternatives",
    "approvals",
    "budgets",
    "buttons",
    "chat",
    "facts",
    "handovers",
    "judge",
    "looking_back",
    "model",
    "text",
    "tools",
]
