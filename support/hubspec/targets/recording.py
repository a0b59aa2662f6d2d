"""A recorded conversation in the place of a target. It can be read, and nothing can be said to it."""

from collections.abc import Sequence

from hubspec.conversation import ASSISTANT, Conventions, Message, Transcript
from hubspec.errors import Unseen
from hubspec.profiles import Profile
from hubspec.targets.capabilities import Attachment, Room, Setting
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session

_NO_SETTINGS = DriverSettings.model_construct()


class RecordingDriver(Driver[DriverSettings]):
    def __init__(self, recording: Transcript, profile: Profile) -> None:
        super().__init__("", _NO_SETTINGS, profile)
        self._recording = recording
        members = (agent for action in recording.actions for agent in action.members)
        seen = {*members, *(each.agent for each in recording.events)} - {""}
        seen -= {ASSISTANT} if recording.answers_as_one else set()
        agents = dict.fromkeys((*recording.agents, *profile.target.agents, *sorted(seen)))
        self.conventions = Conventions(list(agents) or [ASSISTANT])

    @property
    def tools(self) -> Sequence[str]:
        return [*self.profile.target.tools, *self._recording.tools]

    def begin(self, scenario: ScenarioContext) -> Session:
        scenario.sees = frozenset(self._recording.sights)
        scenario.system_prompts.update(filter(None, [self._recording.system]))
        messages = (each for each in self._recording.events if isinstance(each, Message))
        names = (name for each in messages for name in each.attachments)
        scenario.attachments |= {
            name: Attachment(name, "application/octet-stream", b"\xff") for name in names
        }
        return RecordingSession(scenario, answers_as_one=self._recording.answers_as_one)


class RecordingSession(Session):
    """It is its own one room."""

    sees_thinking = True

    def __init__(self, scenario: ScenarioContext, *, answers_as_one: bool) -> None:
        self._scenario, self.answers_as_one = scenario, answers_as_one

    def agents(self) -> Sequence[str]:
        return list(dict.fromkeys((*self._scenario.conventions.agents, *[ASSISTANT] * self.answers_as_one)))

    def open(self, agents: Sequence[str], *, private: bool) -> Room:
        return self

    def send(self, text: str, *, to: Sequence[str], setting: Setting) -> Message:
        raise Unseen("Nothing can be said to a recording.")

    def read(self) -> Sequence[Message]:
        return self._scenario.timeline.select(Message)

    def explain_silence(self) -> None:
        """The recording is all there is."""
