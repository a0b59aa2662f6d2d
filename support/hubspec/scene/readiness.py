"""What a profile says before anything starts: what it tests, what it lacks, what must not overlap."""

from collections.abc import Set
from dataclasses import dataclass

from hubspec.profiles import Need, Profile, Project
from hubspec.targets import driver_for, settings_for
from hubspec.text.secrets import mask

_MODEL_CAVEATS = {
    "scripted": "The model was scripted, so this proves nothing about a real model's manners.",
    "replay": "The model's answers were replayed, so this proves nothing about the model as it is now.",
}
_OF_THE_PROFILE = {Need.EXCLUSIVE, Need.STAND_IN, Need.SCRIPTED_MODEL, Need.JUDGE, Need.SIMULATED_USER}
_HUB_WIDE = {Need.COLLABORATION, Need.LEARNING, Need.EXCLUSIVE}


@dataclass(frozen=True)
class Description:
    target: str
    model: str
    caveats: list[str]


def check_profile(profile: Profile, project: Project) -> None:
    """Raise BadInput for what only the driver or the stand-in can know to be wrong."""
    settings_for(profile)
    if profile.has_stand_in:
        from hubspec.models.checking import check_model

        check_model(profile.model, project, profile.name)


def describe(profile: Profile, project: Project) -> Description:
    target, model = profile.target, profile.model
    where = "launched" if profile.is_launched else f"at {mask(target.url)}"
    if model.mode == "scripted":
        about = f'scripted ("{model.script}")'
    else:
        name = model.model or (target.model_extra or {}).get("model")
        about = f"{model.mode} ({name or 'as the target chooses'})"
    caveats = [_MODEL_CAVEATS[model.mode]] if model.mode in _MODEL_CAVEATS else []
    return Description(f"{profile.description or target.kind}, {where}", about, caveats)


def lacking(profile: Profile) -> dict[Need, str]:
    """Each need that the profile cannot meet, and why."""
    offered = driver_for(profile.target.kind).offered(settings_for(profile)) | _OF_THE_PROFILE
    lacks = {
        need: f'a target of kind "{profile.target.kind}" has none' for need in Need if need not in offered
    }
    if not (profile.is_launched or profile.target.exclusive):
        lacks[Need.EXCLUSIVE] = "the target may be shared; launch it, or set exclusive = true"
    if not profile.has_stand_in:
        lacks[Need.STAND_IN] = "the target's model calls do not pass through hubspec"
    if profile.model.mode != "scripted":
        lacks[Need.SCRIPTED_MODEL] = f'the model is in mode "{profile.model.mode}"'
    return lacks | dict.fromkeys(profile.target.lacks, f'the profile "{profile.name}" says so')


def takes_turns(profile: Profile, needs: Set[Need]) -> bool:
    """Whether a scenario must not run beside another of which this is true."""
    return not profile.is_launched and bool(needs & _HUB_WIDE)


def workers_allowed(profile: Profile) -> int | None:
    """A stand-in at a fixed port serves one scenario at a time."""
    return 1 if profile.has_stand_in and profile.model.port else None
