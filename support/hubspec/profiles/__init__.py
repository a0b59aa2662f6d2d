"""Settings: the profile, which chooses target, model and roster, and the options of one run."""

from hubspec.profiles.loading import load_profile, profile_names
from hubspec.profiles.options import Options
from hubspec.profiles.project import Project
from hubspec.profiles.settings import (
    HelperModel,
    KnownFailure,
    ModelSettings,
    Need,
    Profile,
    TargetSettings,
    Timeouts,
)
from hubspec.profiles.validation import Settings, read_toml, validate

__all__ = [
    "HelperModel",
    "KnownFailure",
    "ModelSettings",
    "Need",
    "Options",
    "Profile",
    "Project",
    "Settings",
    "TargetSettings",
    "Timeouts",
    "load_profile",
    "profile_names",
    "read_toml",
    "validate",
]
