"""Phrases for what only Neural Junkie has."""

from hubspec_steps.neural_junkie import (
    channels,
    claims,
    deliverables,
    editor,
    history,
    learning,
    messages,
    routing,
    runbooks,
)

__all__ = [
    "channels",
    "claims",
    "deliverables",
    "editor",
    "history",
    "learning",
    "messages",
    "routing",
    "runbooks",
]
