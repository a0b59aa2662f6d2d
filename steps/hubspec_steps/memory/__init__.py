"""Phrases for a memory service, such as Honcho."""

from hubspec_steps.memory import recall, remembering

__all__ = ["recall", "remembering"]
