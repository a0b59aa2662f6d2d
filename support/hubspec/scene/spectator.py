"""A scene for looking at what others did on a running target."""

from collections.abc import Iterator
from contextlib import contextmanager

from hubspec.errors import BadInput
from hubspec.profiles import ModelSettings, Options, Profile, Project
from hubspec.scene.scene import Scene
from hubspec.scene.stage import Stage


@contextmanager
def spectate(profile: Profile, project: Project) -> Iterator[Scene]:
    """It cleans nothing up, since nothing that it opens is its own."""
    if profile.is_launched:
        raise BadInput(
            f'The profile "{profile.name}" launches a new target, where nothing has happened yet.',
            cure="Give the address of the running one with --url.",
        )
    # Without a stand-in, whose port the run that is being watched may hold.
    profile = profile.model_copy(update={"model": ModelSettings()})
    with Stage(profile, project, Options(keep=True)) as stage, stage.open_scene("spectator") as scene:
        yield scene
