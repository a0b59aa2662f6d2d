"""What the parts of a scene share. They are given this much, and cannot reach the scene or each other."""

from hubspec.scene.cast import Cast
from hubspec.scene.collaborations import Started
from hubspec.scene.scopes import Scopes
from hubspec.scene.target import Target
from hubspec.scene.turns import Turns
from hubspec.scene.waiting import Waiting


class Core:
    def __init__(self, target: Target) -> None:
        self.target, self.timeline = target, target.timeline
        self.waiting = Waiting(target)
        self.turns = Turns(target, self.waiting)
        self.started = Started(target, self.turns, self.waiting)
        self.scopes = Scopes(target, self.waiting, self.turns, self.started)
        self.cast = Cast(target, self.started)


class Part:
    """The actions and checks of one topic. A part that needs another part takes it as a further argument."""

    def __init__(self, core: Core) -> None:
        self._target, self._timeline, self._waiting = core.target, core.timeline, core.waiting
        self._turns, self._started = core.turns, core.started
        self._scopes, self._cast = core.scopes, core.cast
