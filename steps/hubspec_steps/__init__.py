"""hubspec's phrases, one module a topic. Importing this package registers them all."""

from hubspec_steps import (
    chat,
    collaboration,
    files,
    model,
    plan,
    text,
    tools,
)

__all__ = ["chat", "collaboration", "files", "model", "plan", "text", "tools"]
