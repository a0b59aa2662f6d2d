"""Any agent that speaks the Agent2Agent protocol, version 1.0 or 0.3."""

from hubspec.targets.a2a.driver import A2ADriver

__all__ = ["A2ADriver"]
