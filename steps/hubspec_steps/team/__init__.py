"""Phrases for a team of agents that plans and works together."""

from hubspec_steps.team import collaboration, discussion, files, plan

__all__ = ["collaboration", "discussion", "files", "plan"]
