"""What outlives a scenario: the target, its driver and the stand-in. Each worker has one stage."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, Self

from hubspec.errors import BadInput, Broken, Failed, Unreachable
from hubspec.profiles import ModelSettings, Options, Profile, Project
from hubspec.scene.abilities import Abilities
from hubspec.scene.scene import Scene
from hubspec.standin import StandIn
from hubspec.targets import Driver, driver_for, settings_for
from hubspec.targets.launcher import Program

_WIRING_QUESTION = "What should I think about first when I plan a journey?"


class Stage:
    def __init__(self, profile: Profile, project: Project, options: Options | None = None) -> None:
        self.profile, self.project, self.options = profile, project, options or Options()
        self.stand_in: StandIn | None = None
        self.program: Program | None = None
        self._driver: Driver[Any] | None = None
        self._cannot_launch: Broken | None = None
        self._has_leftovers = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def abilities(self) -> Abilities:
        return Abilities(self.profile)

    @property
    def caveats(self) -> list[str]:
        return self._driver.caveats if self._driver else []

    @property
    def tested(self) -> dict[str, str]:
        return self._driver.tested if self._driver else {}

    @property
    def doubts(self) -> dict[str, bool]:
        return self._driver.doubts if self._driver else {}

    def open_scene(self, key: str) -> Scene:
        """`key` is the same whenever that scenario runs: it names its recording."""
        if self.program and (self._has_leftovers or self.program.death()):
            self._stop_target()
        return Scene(self, key)

    def driver(self) -> Driver[Any]:
        """Starts whatever is not running yet."""
        if self._driver is None:
            settings = settings_for(self.profile)
            self._start_stand_in()
            url = self._launch() if self.profile.is_launched else settings.url
            self._driver = driver_for(settings.kind)(url or "", settings, self.profile)
        return self._driver

    def mark_used(self) -> None:
        """A launched target that holds leftovers is replaced before the next scenario."""
        self._has_leftovers = True

    def drain(self, said: Sequence[str]) -> None:
        """Keep the model calls of a request that was left unfinished out of the next scenario."""
        if self.program:
            self.mark_used()
        elif self.stand_in:
            self.stand_in.drain(said, self.profile.timeouts)

    def require_wiring(self, agents: Sequence[str]) -> None:
        """Raise Broken unless the target has called the stand-in, or does so when it is asked."""
        if self.stand_in is None or self.stand_in.was_called:
            return
        trouble = self._ask_aside(agents)
        if not self.stand_in.was_called:
            raise Broken(
                "Nothing shows that the target uses the stand-in, so steps about its model prove nothing.",
                details=[
                    f'It made no model call here, nor for "{_WIRING_QUESTION}" in a new conversation.',
                    *trouble,
                ],
                cure="Give a launched target {model_url} as its model's address. "
                f"Point one that is already running at {self.stand_in.url}.",
            )

    def _ask_aside(self, agents: Sequence[str]) -> list[str]:
        """Ask in a scene of its own, which is neither reported nor recorded. Gives what went wrong."""
        try:
            with closing(Scene(self, "wiring")) as aside:
                if calls := aside.target.model:
                    aside.cleanups.callback(calls.end, save=False)
                aside.model.answer("Think about the date.")
                aside.chat.open(agents[:1] or aside.cast.online()[:1], private=True)
                aside.chat.say(_WIRING_QUESTION)
                aside.turns.wait()
        except (Failed, Broken) as error:
            return [error.message]
        return []

    def explain(self, error: Unreachable) -> Unreachable:
        """If the launched target has died, that is the better thing to say."""
        return (self.program and self.program.death(wait=True)) or error

    def close(self) -> None:
        try:
            self._stop_target()
        finally:
            if self.stand_in:
                self.stand_in.stop()
                self.stand_in = None

    def _start_stand_in(self) -> None:
        if self.profile.has_stand_in and self.stand_in is None:
            stand_in = StandIn(self.profile.model, self.project, self.profile.name)
            stand_in.start()
            self.stand_in = stand_in

    def _launch(self) -> str:
        if self._cannot_launch:  # do not wait again for a program that never listened
            raise self._cannot_launch
        try:
            self.program = Program(
                settings_for(self.profile),
                root=self.project.root,
                model_url=self.stand_in.url if self.stand_in else None,
                patience=self.profile.timeouts.launch,
                keep=self.options.keep,
            )
        except Broken as error:
            self._cannot_launch = error
            raise
        self._has_leftovers = False
        return self.program.url

    def _stop_target(self) -> None:
        driver, program, self._driver, self.program = self._driver, self.program, None, None
        try:
            if driver:
                driver.close()
        finally:
            if program:
                program.stop()


@contextmanager
def spectate(profile: Profile, project: Project) -> Iterator[Scene]:
    """A scene for looking at what others did on a running target. It cleans nothing up."""
    if profile.is_launched:
        raise BadInput(
            f'The profile "{profile.name}" launches a new target, where nothing has happened yet.',
            cure="Give the address of the running one with --url.",
        )
    # Without a stand-in, whose port the run that is being watched may hold.
    profile = profile.model_copy(update={"model": ModelSettings()})
    with Stage(profile, project, Options(keep=True)) as stage, stage.open_scene("spectator") as scene:
        yield scene
