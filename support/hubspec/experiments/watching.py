"""Look at a collaboration that was kept, and follow it. Nothing here writes to the hub."""

from collections.abc import Iterator
from dataclasses import replace

from hubspec.conversation import Collaboration
from hubspec.errors import BadInput
from hubspec.profiles import ModelSettings, Options, Project, load_profile
from hubspec.scene import Scene, Stage
from hubspec.scene.diagnosis import as_line, diagnose, standing
from hubspec.targets.capabilities import Job, Spectating


def watch(identifier: str, options: Options, project: Project, *, follow: bool) -> Iterator[str]:
    """Lines to show. With `follow`, they go on until the collaboration ends."""
    profile = load_profile(options.profile, project, url=options.url)
    if profile.is_launched:
        raise BadInput(
            f'The profile "{profile.name}" launches a new hub, which has no collaborations.',
            cure="Give the address of the running one with --url.",
        )
    # Without a stand-in, whose port the run that is being watched may hold.
    spectator = profile.model_copy(update={"model": ModelSettings()})
    with Stage(spectator, project, replace(options, keep=True)) as stage, stage.open_scene("watch") as scene:
        job = scene.capability(Spectating).observe(identifier)
        state = job.state()
        yield from diagnose(job.room.read(), [state])
        if follow and not state.phase.is_final:
            yield from _follow(scene, job, state)


def _follow(scene: Scene, job: Job, state: Collaboration) -> Iterator[str]:
    shown, phases = len(job.room.read()), len(state.history)
    yield "Following; Ctrl-C stops."
    while not state.phase.is_final:
        seen = scene.pulse.beats
        state, messages = job.state(), job.room.read()
        yield from map(as_line, messages[shown:])
        yield from (f"-- {change.phase} --" for change in state.history[phases:])
        shown, phases = len(messages), len(state.history)
        scene.pulse.sleep(1, seen=seen)
    yield from standing(state, job.room.read())
