"""The seam between hubspec and one kind of target, and which of a scenario's needs that kind meets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import ConfigDict

from hubspec.conversation import ASSISTANT, AnyEvent, Conventions, Message, Sight, Timeline
from hubspec.conversation.pulse import Pulse
from hubspec.errors import Broken
from hubspec.net.http import Http
from hubspec.profiles import Need, Profile, TargetSettings, Timeouts
from hubspec.profiles.settings import Address
from hubspec.targets import capabilities, learning, memory

BY_SIGHT = {
    Sight.TOOL_CALLS: Need.TOOL_CALLS,
    Sight.TOOL_ARGUMENTS: Need.TOOL_ARGUMENTS,
    Sight.TOOL_RESULTS: Need.TOOL_OUTCOMES,
    Sight.HANDOVERS: Need.HANDOVERS,
    Sight.APPROVALS: Need.APPROVALS,
    Sight.BUTTONS: Need.BUTTONS,
    Sight.STREAM: Need.STREAM,
    Sight.TOKENS: Need.TOKENS,
    Sight.SYSTEM_PROMPT: Need.SYSTEM_PROMPT,
}
BY_PROTOCOL: dict[type, tuple[Need, ...]] = {
    capabilities.Chat: (Need.CHAT,),
    capabilities.NamedRooms: (Need.CHANNELS,),
    capabilities.Upkeep: (Need.CHANNELS, Need.FULL_HUB, Need.RESTART),
    capabilities.Commands: (Need.COMMANDS,),
    capabilities.Routing: (Need.INTENT, Need.CHAT_MODE),
    capabilities.Interjections: (Need.INTERJECT,),
    capabilities.MessageDetails: (Need.MESSAGE_DETAILS,),
    capabilities.ToolResults: (Need.TOOL_RESULTS,),
    capabilities.FileChanges: (Need.WORKSPACE, Need.SHARED_DISK),
    capabilities.Collaborations: (Need.COLLABORATION, Need.PLAN_APPROVAL, Need.BOUND_WORKSPACE),
    capabilities.Records: (Need.RECORDS,),
    capabilities.Controls: (Need.FULL_HUB,),
    learning.Learnings: (Need.LEARNING,),
    memory.Memory: (Need.MEMORY,),
}


def needs_met(sights: Set[Sight], parts: Sequence[type] = ()) -> frozenset[Need]:
    """The needs that follow from what a driver sees, and from the protocols that its classes implement."""
    met = {need for sight, need in BY_SIGHT.items() if sight in sights}
    for protocol, needs in BY_PROTOCOL.items():
        if any(issubclass(part, protocol) for part in parts):
            met.update(needs)
    return frozenset(met)


class DriverSettings(TargetSettings):
    """A profile's [target] table. A driver adds its own keys in a subclass."""

    model_config = ConfigDict(extra="forbid")

    url: Address | None = None


S = TypeVar("S", bound=DriverSettings)


@dataclass(frozen=True)
class User:
    """One of the profile's named users."""

    name: str
    values: Mapping[str, Any]


@dataclass
class ScenarioContext:
    """What a driver is given for one scenario."""

    name: str
    """A fresh name, never used before: for users, channels and workspaces."""
    timeouts: Timeouts
    pulse: Pulse
    timeline: Timeline
    own: Callable[[str], None]
    """Call it with text that only this scenario's model calls can hold, such as an id."""
    user: User | None = None
    hang_up: Callable[[], None] = lambda: None
    """The driver's `hang_up`."""
    at_end: list[Callable[[], None]] = field(default_factory=list)
    """Each is called after the last step, while the timeline still takes events."""
    blind_spots: dict[Sight, Broken] = field(default_factory=dict)
    """What the driver should see, but finds that it has missed. A check on it raises that error."""
    gaps: dict[Sight, Broken] = field(default_factory=dict)
    """What the driver may have seen only in part. A check that the rest could overturn raises the error."""
    notes: list[str] = field(default_factory=list)
    """For the transcript."""
    sees: Set[Sight] = frozenset({Sight.MESSAGES})
    """What the driver has declared."""
    conventions: Conventions = field(default_factory=Conventions)
    attachments: dict[str, capabilities.Attachment] = field(default_factory=dict)
    system_prompts: set[str] = field(default_factory=set)
    """Those that the driver knows without the stand-in."""

    @property
    def user_id(self) -> str:
        """For a protocol that names its user: the `id` that the profile gives the user, or a fresh one."""
        return str((self.user.values if self.user else {}).get("id") or self.name)

    def attached(self, message: Message) -> list[capabilities.Attachment]:
        return [self.attachments[name] for name in message.attachments]

    def record(self, event: AnyEvent) -> None:
        """Call it once with each event, and again with the outcome of a tool call or an approval."""
        self.timeline.append(event)


@dataclass(frozen=True)
class Probe:
    """One of `hubspec doctor`'s checks. `run` says what it saw, or raises a HubspecError with the cure."""

    name: str
    run: Callable[[], str]
    need: Need | None = None
    """It is left out where the profile lacks this."""
    essential: bool = True
    """False for something that scenarios can do without."""


class Session:
    """One scenario's dealings with a target. The defaults suit a target that only speaks when asked."""

    speaks_unasked = False
    """Whether more may come at any time, so that proving silence takes a quiet window."""
    answers_as_one = False
    """Whether any agent may answer, whomever I address. "Assistant" then means whoever does."""

    @property
    def capabilities(self) -> Sequence[object]:
        """The objects that implement the protocols of `hubspec.targets.capabilities`."""
        return [self]

    @property
    def is_responsive(self) -> bool:
        """False once the target has stopped answering, so that nobody waits on it again."""
        return True

    def busy(self) -> list[str]:
        """The agents that are known to be working on an answer."""
        return []

    def refresh(self) -> None:
        """Read everything afresh, so that what has not been recorded afterwards has not happened."""

    def probes(self) -> Sequence[Probe]:
        """Checks that this kind of target is ready, in order. None of them may call a model."""
        return ()

    def close(self, *, keep: bool) -> list[str]:
        """Undo what the scenario made. With `keep`, leave it, and return lines that say where it is."""
        return []


class Driver(ABC, Generic[S]):
    """One connection to a target, which serves many scenarios in turn."""

    settings_class: ClassVar[type[DriverSettings]] = DriverSettings
    sees: ClassVar[frozenset[Sight]] = frozenset({Sight.MESSAGES})
    """What it puts on the timeline. A check on anything else is skipped or broken, and never passes."""
    sees_with: ClassVar[Mapping[Sight, str]] = {}
    """What else it could see, each with what to do in the profile, such as 'set "buttons"'."""
    parts: ClassVar[tuple[type, ...]] = (capabilities.Chat,)
    """The classes of its sessions and rooms. The protocols that they implement say what it can do."""
    carries_attachments: ClassVar[bool] = False
    offers: ClassVar[frozenset[Need]] = needs_met(sees, parts)
    """Follows from `sees` and `parts`. A driver for the first release states it instead."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "offers" not in vars(cls) and vars(cls).keys() & {"sees", "parts"}:
            cls.offers = needs_met(cls.sees, cls.parts)

    def __init__(self, url: str, settings: S, profile: Profile) -> None:
        self.url = url.rstrip("/")
        self.settings = settings
        self.profile = profile
        self.caveats: list[str] = []
        """What a run on this target does not prove."""
        self.doubts: dict[str, bool] = {}
        """Caveats that one good answer disproves, each with whether it still stands."""
        self.unproven: dict[Sight, str] = {}
        """Doubts that arise only once a check relies on that sight."""
        self.tested: dict[str, str] = {}
        """What the target says of itself, for the run record."""

    @classmethod
    def seen(cls, settings: S) -> frozenset[Sight]:
        """Override it where `sees` depends on the settings."""
        return cls.sees

    @classmethod
    def offered(cls, settings: S) -> frozenset[Need]:
        files = {Need.ATTACHMENTS} if cls.carries_attachments else set()
        return cls.offers - needs_met(cls.sees) | needs_met(cls.seen(settings)) | files

    @classmethod
    def configured(cls, settings: S, checkout: Path | None) -> dict[str, str]:
        """For the run record: what the target's own settings say, where its API does not."""
        return {}

    @cached_property
    def conventions(self) -> Conventions:
        agents = self.settings.agents or self.list_agents() or [ASSISTANT]
        return Conventions(agents, self.settings.tool_error, self.settings.tool_declined)

    @property
    def tools(self) -> Sequence[str]:
        """Those that the target is known to have."""
        return self.settings.tools

    def list_agents(self) -> Sequence[str]:
        """Override it where the protocol lists them. The first is who I talk to."""
        return ()

    @abstractmethod
    def begin(self, scenario: ScenarioContext) -> Session: ...

    def hang_up(self) -> None:
        """End the requests that are open. Override it if they do not go through an `Http` of this object."""
        for each in vars(self).values():
            if isinstance(each, Http):
                each.hang_up()

    def close(self) -> None:
        """Let go of its connections."""
