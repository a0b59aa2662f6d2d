"""The driver for Neural Junkie's API. Socket frames wake it, and HTTP tells it what happened."""

from hubspec.targets.hub.driver import HubDriver

__all__ = ["HubDriver"]
