"""Moved to `hubspec.doctor.health`."""

from hubspec.doctor.health import Health, examine, is_ready
from hubspec.doctor.health import HealthCheck as Check

__all__ = ["Check", "Health", "examine", "is_ready"]
