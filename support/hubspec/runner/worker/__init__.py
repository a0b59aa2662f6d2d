"""Makes attempts, one at a time. A worker is a small behave run of its own, with its own context and target."""

from hubspec.runner.worker.worker import Worker

__all__ = ["Worker"]
