"""What a profile tests, what it can see and do, and which of its scenarios must not overlap."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cache

from hubspec.conversation import Sight
from hubspec.errors import Unseen
from hubspec.profiles import Need, Profile, Project
from hubspec.secrets import mask
from hubspec.standin import check_model
from hubspec.targets import driver_for, settings_for
from hubspec.targets.driver import BY_SIGHT, needs_met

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
    """Raise BadInput for settings that the driver or the stand-in refuses."""
    settings_for(profile)
    if profile.has_stand_in:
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


def witnessed_sights(*, has_team: bool) -> frozenset[Sight]:
    """What the stand-in sees. It can tell agents apart only if they are listed."""
    tools = {Sight.MODEL_CALLS, Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS}
    team = {Sight.AGENTS, Sight.HANDOVERS} if has_team else set()
    return frozenset({Sight.SYSTEM_PROMPT, *tools, *team})


class Abilities:
    """What one scenario can see and do. It follows from the driver and the profile, and from nothing else."""

    def __init__(self, profile: Profile, *, recorded: frozenset[Sight] | None = None) -> None:
        """With `recorded`, those of a recording that has these sights."""
        self.is_recorded = recorded is not None
        self._waived = frozenset[Need]()
        if recorded is None:
            self._read_profile(profile)
        else:
            self.shown, self.sights, self.lacks = recorded, recorded, _lacking_in_a_recording(recorded)

    def _read_profile(self, profile: Profile) -> None:
        driver, settings = driver_for(profile.target.kind), settings_for(profile)
        sights, offered = set(driver.seen(settings)), set(driver.offered(settings))
        if Need.TOOL_CALLS in offered and Sight.TOOL_CALLS not in sights:  # a driver for the first release
            sights |= {Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS}
            offered |= needs_met(sights)
        self.shown = frozenset(sights)
        """What the driver itself sees. The rest of `sights` is the stand-in's."""
        if profile.has_stand_in and Need.STAND_IN not in profile.target.lacks:
            sights |= witnessed_sights(has_team=len(settings.agents) > 1 and Need.CHANNELS not in offered)
            sights |= {Sight.TOKENS} if profile.model.mode != "scripted" else set()
            offered |= needs_met(sights) | {Need.TOKENS}  # on a script's word counts, a budget is broken
        self.lacks = _lacking(profile, offered | _OF_THE_PROFILE)
        """Each need that cannot be met, and why."""
        for sight, way in driver.sees_with.items():
            if (need := BY_SIGHT.get(sight)) and need not in offered and need not in profile.target.lacks:
                self.lacks[need] = f"the profile would have to {way}"
        sights -= {sight for sight, need in BY_SIGHT.items() if need in self.lacks}
        self.sights = frozenset({Sight.TIMES, *sights})

    def waive(self, needs: Iterable[Need]) -> None:
        self._waived = self._waived.union(needs)

    def require(self, needs: Set[Need]) -> None:
        if reason := self.explain(needs - self._waived):
            raise Unseen(
                reason if self.is_recorded else f"This step cannot be carried out on this target. {reason}"
            )

    def require_live(self) -> None:
        if self.is_recorded:
            raise Unseen("This check needs the running target, and a recording cannot answer it.")

    def explain(self, needs: Set[Need]) -> str:
        """Why these cannot all be met; empty if they can."""
        return " ".join(f'Needs "{need}": {self.lacks[need]}.' for need in sorted(needs & self.lacks.keys()))


@cache
def _lacking_in_a_recording(sights: frozenset[Sight]) -> dict[Need, str]:
    offered = {Need.CHAT, Need.CHANNELS, Need.JUDGE, *needs_met(sights)}
    offered |= {Need.STAND_IN} if Sight.MODEL_CALLS in sights else set()
    return {need: "the recording does not have that" for need in Need if need not in offered}


def _lacking(profile: Profile, offered: Set[Need]) -> dict[Need, str]:
    lacks = {
        need: f'a target of kind "{profile.target.kind}" has none' for need in Need if need not in offered
    }
    if not (profile.is_launched or profile.target.exclusive):
        lacks[Need.EXCLUSIVE] = "the target may be shared; launch it, or set exclusive = true"
    if not profile.is_launched:
        lacks.setdefault(Need.RESTART, "hubspec restarts only a target that it has launched")
    if not profile.has_stand_in:
        lacks[Need.STAND_IN] = "the target's model calls do not pass through hubspec"
        if Need.SYSTEM_PROMPT in lacks:
            lacks[Need.SYSTEM_PROMPT] = lacks[Need.STAND_IN]
    if profile.model.mode != "scripted":
        lacks[Need.SCRIPTED_MODEL] = f'the model is in mode "{profile.model.mode}"'
    return lacks | dict.fromkeys(profile.target.lacks, f'the profile "{profile.name}" says so')


def takes_turns(profile: Profile, needs: Set[Need]) -> bool:
    """Whether a scenario changes a shared hub as a whole. Two such scenarios must not run at once."""
    return not profile.is_launched and bool(needs & _HUB_WIDE)


def workers_allowed(profile: Profile) -> int | None:
    """A stand-in at a fixed port serves one scenario at a time."""
    return 1 if profile.has_stand_in and profile.model.port else None
