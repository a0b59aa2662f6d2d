"""hubspec's phrases, one module a topic. Importing this package registers them all."""

from hubspec_steps import (
    chat,
    collaboration,
    files,
    judge,
    memory,
    memory_recall,
    model,
    plan,
    rules,
    simulated_user,
    text,
    tools,
)

__all__ = [
    "chat",
    "collaboration",
    "files",
    "judge",
    "memory",
    "memory_recall",
    "model",
    "plan",
    "rules",
    "simulated_user",
    "text",
    "tools",
]
