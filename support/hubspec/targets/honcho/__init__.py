"""Honcho's memory API, version 3. Each scenario works in a workspace of its own."""

from hubspec.targets.honcho.driver import HonchoDriver

__all__ = ["HonchoDriver"]
