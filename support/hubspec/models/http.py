"""Moved to `hubspec.net.http`."""

from hubspec.net.http import Http, NeverSent, Response, Stream, TimedOut

__all__ = ["Http", "NeverSent", "Response", "Stream", "TimedOut"]
