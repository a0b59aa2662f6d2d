"""The systems under test: what they can do (`capabilities`), the driver for each kind, and the launcher.

A driver of your own subclasses `Driver`. A profile names it as `kind = "module:Class"`, or by the name under
which its package registers it in the entry-point group `hubspec.targets`.
"""

from hubspec.targets.capabilities import Chat, Collaborations, Room, Setting, Teamwork
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session, User
from hubspec.targets.kinds import driver_for, settings_for

Visit = ScenarioContext  # as the first release named it

__all__ = [
    "Chat",
    "Collaborations",
    "Driver",
    "DriverSettings",
    "Room",
    "ScenarioContext",
    "Session",
    "Setting",
    "Teamwork",
    "User",
    "Visit",
    "driver_for",
    "settings_for",
]
