"""What steps call. Anything a step can do, Python can do here without behave:

project = Project.around()
with Stage(load_profile("fast", project), project) as stage, stage.open_scene("greeting") as scene:
    scene.chat.open(["Assistant"], private=True)
    scene.chat.say("hello")
    scene.replies.reply().verify(contains("hello"))
"""

from hubspec.scene.abilities import (
    Abilities,
    Description,
    check_profile,
    describe,
    takes_turns,
    workers_allowed,
)
from hubspec.scene.scene import Scene
from hubspec.scene.stage import Stage

__all__ = [
    "Abilities",
    "Description",
    "Scene",
    "Stage",
    "check_profile",
    "describe",
    "takes_turns",
    "workers_allowed",
]
