"""A scene whose conversation is already over. Checks read its timeline as they would a live one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from hubspec.conversation import ASSISTANT, Action, AnyEvent, Kind, Message, ToolCall, ToolState, Transcript
from hubspec.errors import Broken, Unreachable
from hubspec.profiles import Options, Profile, Project
from hubspec.scene.abilities import Abilities
from hubspec.scene.scene import Scene
from hubspec.standin import ScenarioCalls
from hubspec.targets import Driver
from hubspec.targets.capabilities import Chat, Room
from hubspec.targets.recording import RecordingDriver
from hubspec.text.wording import shorten

_RUN_AGAIN = "Run this scenario against the target."


class Recordings:
    """Opens scenes on recordings, as a stage does on a target."""

    def __init__(self, profile: Profile, project: Project, options: Options) -> None:
        at_once = profile.timeouts.model_copy(update={"quiet": 0})
        self._profile = profile.model_copy(update={"timeouts": at_once})
        self._project, self._options = project, options
        self.doubts: dict[str, bool] = {}

    def whole(self, recording: Transcript) -> "RecordedScene":
        """For checks alone, at the end of the conversation. Errors and silence in it are just history."""
        scene = self._open(recording)
        members = tuple(cast(Chat, scene.session).agents())
        last = recording.turns[-1].conversation if recording.turns else 0
        scene.show(Action("", len(recording.turns), members, conversation=last))
        scene.turns.expect_errors(scene.timeline.select(Message))
        scene.turns.excuse(ASSISTANT, *members)
        scene.to_come.clear()
        return scene

    def from_the_start(self, recording: Transcript) -> "RecordedScene":
        """For the scenario that made it. Each of its actions brings on what followed at the time."""
        scene = self._open(recording)
        scene.show(Action("", 0))
        return scene

    def _open(self, recording: Transcript) -> "RecordedScene":
        driver = RecordingDriver(recording, self._profile)
        driver.doubts = self.doubts
        abilities = Abilities(self._profile, recorded=frozenset(recording.sights))
        return RecordedScene(
            _Offstage(self._profile, self._project, self._options, abilities, driver), recording
        )


class RecordedScene(Scene):
    def __init__(self, stage: "_Offstage", recording: Transcript) -> None:
        super().__init__(stage, "")
        self._recording = recording
        self.to_come = list(recording.actions)
        self.target.model = ScenarioCalls("", (), lambda: None)

    def act(self, words: str, action: Callable[[], None]) -> None:
        if not self.to_come:
            raise Broken("The recording ends before this action.", cure=_RUN_AGAIN)
        if (recorded := self.to_come.pop(0)).words != words:
            raise _changed(f"At this point it has: {shorten(recorded.words)}")
        if recorded.turn > self.timeline.turn and recorded.waited:
            self.turns.wait(to_move_on=True)
        self.show(recorded)
        self.transcript.actions.append(recorded)

    def show(self, action: Action) -> None:
        """The conversation as it stood once the turns of that action were over."""
        turns = self._recording.turns[: action.turn]
        self.timeline.restore(turns, _as_they_were(self._recording.events, action.turn))
        room = self.chat.enter(cast(Room, self.session), action.members, private=True)
        self.turns.restore(room)
        self.turns.has_moved, self.turns.conversation = action.has_moved, action.conversation

    def finish(self) -> None:
        if self.to_come:
            raise _changed(f"It goes on with: {shorten(self.to_come[0].words)}")
        super().finish()


def _changed(how: str) -> Broken:
    return Broken("This scenario's actions are not those of the recording.", details=[how], cure=_RUN_AGAIN)


def _as_they_were(events: Sequence[AnyEvent], turn: int) -> list[AnyEvent]:
    """A call has no result yet if I returned that only later."""
    results = (each for each in events if isinstance(each, Message) and each.kind is Kind.TOOL_RESULT)
    later = {each.reply_to for each in results if each.turn > turn}
    return [
        replace(each, result=None, state=ToolState.ASKED)
        if isinstance(each, ToolCall) and each.id in later
        else each
        for each in events
        if each.turn <= turn
    ]


@dataclass
class _Offstage:
    """What a scene needs of a stage, where nothing runs."""

    profile: Profile
    project: Project
    options: Options
    abilities: Abilities
    recording: Driver[Any]
    stand_in: Any = None
    program: Any = None

    def driver(self) -> Driver[Any]:
        return self.recording

    def mark_used(self) -> None:
        pass

    def require_wiring(self, agents: Sequence[str]) -> None:
        pass

    def drain(self, said: Sequence[str]) -> None:
        pass

    def explain(self, error: Unreachable) -> Unreachable:
        return error
