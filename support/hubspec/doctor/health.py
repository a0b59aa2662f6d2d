"""Is this profile ready? Each check says what it saw, or what is wrong and the cure."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum

from hubspec.doctor.sights import agents_of, sights_of
from hubspec.errors import Broken, HubspecError
from hubspec.judge.votes import check_judge
from hubspec.profiles import Need, Options, Profile, Project, load_profile
from hubspec.scene import Abilities, Scene, Stage, check_profile, describe
from hubspec.secrets import mask
from hubspec.targets.driver import Probe
from hubspec.text.wording import count, join, shorten


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class HealthCheck:
    name: str
    health: Health
    finding: str
    cure: str = ""


def examine(options: Options, project: Project) -> list[HealthCheck]:
    """Every check, in order. The profile is ready if none has failed."""
    try:
        profile = load_profile(options.profile, project, url=options.url)
        check_profile(profile, project)
    except HubspecError as error:
        return [_failed("profile", error)]
    about = describe(profile, project)
    checks = [HealthCheck("profile", Health.OK, f"{profile.name}: {about.target}; model {about.model}")]
    with Stage(_without_recording(profile), project, options) as stage:
        checks += _TargetChecks(stage).checks()
    if profile.judge:
        checks.append(_attempt("judge", lambda: check_judge(profile)))
    return mask(checks)


def is_ready(checks: list[HealthCheck]) -> bool:
    return all(check.health is not Health.FAILED for check in checks)


class _TargetChecks:
    _scene: Scene

    def __init__(self, stage: Stage) -> None:
        self._stage, self._profile = stage, stage.profile
        self._lacks = Abilities(stage.profile).lacks
        self._open = ExitStack()

    def checks(self) -> Iterator[HealthCheck]:
        with self._open:
            yield (reached := _attempt("target", self._reach))
            if reached.health is Health.OK:
                yield from self._probe_target()
                yield (roster := self._probe(Probe("roster", self._check_roster, Need.CHAT)))
                yield self._check_model()
                if roster.health is Health.OK:
                    yield from self._describe_sights()
                yield _attempt("clean-up", self._clean_up)

    def _reach(self) -> str:
        self._scene = self._stage.open_scene("doctor")
        self._open.callback(self._scene.close)
        self._scene.run(self._scene.session.refresh)
        if self._profile.target.is_own_code:
            return "loaded in the project's folder"
        return "launched in a scratch home" if self._profile.is_launched else "attached"

    def _probe_target(self) -> Iterator[HealthCheck]:
        """Each of a driver's probes builds on those before it, so a failure skips the rest."""
        blocker = None
        for probe in self._scene.session.probes():
            if blocker:
                yield HealthCheck(probe.name, Health.SKIPPED, f"it needs {blocker}")
            else:
                yield (check := self._probe(probe))
                blocker = probe.name if check.health is Health.FAILED else None

    def _probe(self, probe: Probe) -> HealthCheck:
        if probe.need in self._lacks:
            return HealthCheck(probe.name, Health.SKIPPED, f'no "{probe.need}": {self._lacks[probe.need]}')
        return _attempt(probe.name, probe.run, Health.FAILED if probe.essential else Health.WARNING)

    def _check_roster(self) -> str:
        cast = [f"{name} is {self._scene.cast.agent(name)}" for name in self._profile.roster]
        agents = agents_of(self._scene.target) or self._scene.cast.online()
        return "; ".join([f"{count(len(agents), 'agent')} online: {join(agents)}".removesuffix(": "), *cast])

    def _describe_sights(self) -> Iterator[HealthCheck]:
        sights, driver = sights_of(self._scene.target), self._stage.driver()
        yield HealthCheck("sees", Health.OK, ", ".join(sights.by_driver))
        if sights.by_stand_in:
            yield HealthCheck(
                "sees also", Health.OK, f"through the stand-in: {', '.join(sights.by_stand_in)}"
            )
        if sights.unseen:
            yield HealthCheck("cannot see", Health.SKIPPED, ", ".join(sights.unseen), "\n".join(sights.cures))
        for doubt, stands in (dict.fromkeys(driver.unproven.values(), True) | driver.doubts).items():
            if stands:
                yield HealthCheck("settings", Health.WARNING, doubt)

    def _check_model(self) -> HealthCheck:
        if self._profile.model.mode == "replay":
            return HealthCheck("model", Health.SKIPPED, "a replay calls none")
        return self._probe(Probe("model", self._converse, Need.CHAT))

    def _converse(self) -> str:
        scene = self._scene
        agent = next(iter(self._profile.roster), "Assistant")
        scene.chat.open([agent], private=True)
        scene.run(lambda: scene.chat.say("In one short sentence, what do you do?"))
        scene.run(lambda: scene.replies.replies(agent).verify())
        if scene.target.model and not scene.transcript.model_calls:
            raise Broken(
                f"{agent} replied, but no model call reached the stand-in.",
                cure="Point the target at it: with {model_url} in env or, if it is attached, model.port.",
            )
        return f'{agent} replied "{shorten(scene.replies.wait(agent)[0].text, 60)}"'

    def _clean_up(self) -> str:
        self._open.close()
        return " ".join(self._scene.transcript.notes) or "what the checks made is undone"


def _without_recording(profile: Profile) -> Profile:
    if profile.model.mode != "record":
        return profile
    return profile.model_copy(update={"model": profile.model.model_copy(update={"mode": "live"})})


def _attempt(name: str, run: Callable[[], str], otherwise: Health = Health.FAILED) -> HealthCheck:
    try:
        return HealthCheck(name, Health.OK, run())
    except HubspecError as error:
        return _failed(name, error, otherwise)


def _failed(name: str, error: HubspecError, health: Health = Health.FAILED) -> HealthCheck:
    return HealthCheck(name, health, "\n".join([error.message, *error.details]), error.cure)
