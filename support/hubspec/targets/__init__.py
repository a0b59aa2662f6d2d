"""The systems under test: what they can do (`capabilities`), the driver for each kind, and the launcher.

A driver from another package subclasses `Driver` and registers in the entry-point group `hubspec.targets`.
"""

from hubspec.targets.capabilities import Chat, Room, Setting, Teamwork
from hubspec.targets.driver import Driver, DriverSettings, Session, User, Visit
from hubspec.targets.kinds import driver_for, settings_for

__all__ = [
    "Chat",
    "Driver",
    "DriverSettings",
    "Room",
    "Session",
    "Setting",
    "Teamwork",
    "User",
    "Visit",
    "driver_for",
    "settings_for",
]
