"""What checks can see on a target, who sees it, and how to see more."""

from dataclasses import dataclass

from hubspec.conversation import ASSISTANT, Sight
from hubspec.profiles import Need
from hubspec.scene.abilities import witnessed_sights
from hubspec.scene.target import Target
from hubspec.targets.driver import BY_SIGHT
from hubspec.text.wording import join

_USE_THE_STAND_IN = "use the stand-in"
_TOLD: list[Sight] = [each for each in Sight if each is not Sight.TIMES]  # only a recording can lack times


@dataclass(frozen=True)
class Sights:
    by_driver: list[Sight]
    by_stand_in: list[Sight]
    """And by nothing else."""
    unseen: list[Sight]
    cures: list[str]


def agents_of(target: Target) -> list[str]:
    return [each for each in target.driver.conventions.agents if each != ASSISTANT]


def sights_of(target: Target) -> Sights:
    """Ask it after a reply, since some drivers learn only then what their target shows."""
    abilities, is_team = target.abilities, len(agents_of(target)) > 1
    shown = (abilities.shown & abilities.sights) - target.context.blind_spots.keys()
    if target.profile.model.mode == "scripted":  # the target would only pass on the stand-in's count of words
        shown -= {Sight.TOKENS}
    witnessed = witnessed_sights(has_team=is_team) if Sight.MODEL_CALLS in abilities.sights else frozenset()
    seen = shown | (abilities.sights - abilities.shown) | (abilities.sights & witnessed)
    unseen = [each for each in _TOLD if each not in seen]
    return Sights(
        [each for each in _TOLD if each in shown],
        [each for each in _TOLD if each in seen - shown],
        unseen,
        _cures(target, unseen, is_team),
    )


def _cures(target: Target, unseen: list[Sight], is_team: bool) -> list[str]:
    by_way: dict[str, list[Sight]] = {}
    for sight in unseen:
        if ways := _ways(target, sight, is_team):
            by_way.setdefault(", or ".join(ways), []).append(sight)
    cures = [f"For {join(sights)}, {way}." for way, sights in by_way.items()]
    if any(_USE_THE_STAND_IN in way for way in by_way):
        cures.append('To use the stand-in, launch the target with {model_url}, or point it at "model.port".')
    errors = (error for sight, error in target.context.blind_spots.items() if sight in unseen)
    return [*dict.fromkeys(error.message for error in errors), *cures]


def _ways(target: Target, sight: Sight, is_team: bool) -> list[str]:
    profile = target.profile
    if (need := BY_SIGHT.get(sight)) in profile.target.lacks:
        return [f'take "{need}" out of "lacks"']
    ways = [way] if (way := target.driver.sees_with.get(sight)) else []
    if Need.STAND_IN in profile.target.lacks:
        return ways
    steps = [] if profile.has_stand_in else [_USE_THE_STAND_IN]
    if sight is Sight.TOKENS:
        return [*(ways if profile.model.mode != "scripted" else []), "put a real model behind the stand-in"]
    if sight not in witnessed_sights(has_team=Need.CHANNELS in target.abilities.lacks):
        return ways
    if sight not in witnessed_sights(has_team=is_team) or (not steps and sight is not Sight.MODEL_CALLS):
        steps.append('list the team under "agents"')
    return [*ways, " and ".join(steps)] if steps else ways
