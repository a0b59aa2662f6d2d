"""Google's Agent Development Kit, as `adk api_server` serves it."""

from hubspec.targets.adk.driver import AdkDriver

__all__ = ["AdkDriver"]
