"""Look at a collaboration that was kept, and follow it. Nothing here writes to the hub."""

from collections.abc import Iterator

from hubspec.conversation import Collaboration, Transcript
from hubspec.profiles import Options, Project, load_profile
from hubspec.scene import Scene
from hubspec.scene.diagnosis import as_line, diagnose, progress
from hubspec.scene.stage import spectate
from hubspec.targets.capabilities import CollaborationHandle, Spectating


def watch(identifier: str, options: Options, project: Project, *, follow: bool) -> Iterator[str]:
    """Lines to show. With `follow`, they go on until the collaboration ends."""
    with spectate(load_profile(options.profile, project, url=options.url), project) as scene:
        watched = scene.capability(Spectating).observe(identifier)
        state = watched.state()
        yield from diagnose(Transcript(list(watched.room.read())), [state])
        if follow and not state.phase.is_final:
            yield from _follow(scene, watched, state)


def _follow(scene: Scene, watched: CollaborationHandle, state: Collaboration) -> Iterator[str]:
    shown, phases = len(watched.room.read()), len(state.history)
    yield "Following; Ctrl-C stops."
    while not state.phase.is_final:
        seen = scene.target.pulse.beats
        state, messages = watched.state(), watched.room.read()
        yield from (as_line(each, each.speaker) for each in messages[shown:])
        yield from (f"-- {change.phase} --" for change in state.history[phases:])
        shown, phases = len(messages), len(state.history)
        scene.target.pulse.sleep(1, seen=seen)
    yield from progress(state, watched.room.read())
