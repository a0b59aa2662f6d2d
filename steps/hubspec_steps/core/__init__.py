"""Phrases for any chat agent."""

from hubspec_steps.core import alternatives, chat, judge, looking_back, model, text, tools

__all__ = ["alternatives", "chat", "judge", "looking_back", "model", "text", "tools"]
