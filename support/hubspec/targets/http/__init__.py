"""Any JSON chat endpoint, described in the profile: what to send, and where in the answer the reply is."""

from hubspec.targets.http.driver import HttpDriver

__all__ = ["HttpDriver"]
