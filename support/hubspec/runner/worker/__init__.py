"""Makes attempts, one at a time. A worker is a small behave run, with a context and a target of its own."""

from hubspec.runner.worker.worker import Worker

__all__ = ["Worker"]
