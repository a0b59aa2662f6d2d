"""The keys of a profile."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from hubspec.conversation.tool_outcomes import TOOL_DECLINED, TOOL_ERROR
from hubspec.profiles.validation import Seconds, Settings


class Need(StrEnum):
    """What a step can need of a target. A scenario is skipped where the profile lacks one of its needs."""

    CHAT = "chat"
    CHANNELS = "channels"
    COMMANDS = "commands"
    CHAT_MODE = "chat-mode"
    INTENT = "intent"
    INTERJECT = "interject"
    FULL_HUB = "full-hub"
    """The target has those parts of Neural Junkie that the practice hub leaves out."""
    RESTART = "restart"
    MESSAGE_DETAILS = "message-details"
    TOOL_CALLS = "tool-calls"
    TOOL_ARGUMENTS = "tool-arguments"
    TOOL_RESULTS = "tool-results"
    """The target leaves it to me to run its tools."""
    TOOL_OUTCOMES = "tool-outcomes"
    """What a tool gave back can be seen."""
    HANDOVERS = "hand-overs"
    APPROVALS = "approvals"
    BUTTONS = "buttons"
    ATTACHMENTS = "attachments"
    STREAM = "stream"
    TOKENS = "tokens"
    SYSTEM_PROMPT = "system-prompt"
    WORKSPACE = "workspace"
    BOUND_WORKSPACE = "bound-workspace"
    SHARED_DISK = "shared-disk"
    COLLABORATION = "collaboration"
    PLAN_APPROVAL = "plan-approval"
    RECORDS = "records"
    LEARNING = "learning"
    MEMORY = "memory"
    EXCLUSIVE = "exclusive"
    STAND_IN = "stand-in"
    SCRIPTED_MODEL = "scripted-model"
    JUDGE = "judge"
    SIMULATED_USER = "simulated-user"


def _any_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname:
        raise ValueError('should be an address such as "http://127.0.0.1:8000"')
    return url


def _not_a_socket(url: str) -> str:
    if urlsplit(url).scheme.startswith("ws"):
        raise ValueError('should begin with http:// or https://. A WebSocket needs a target of kind "http"')
    return url


AnyAddress = Annotated[str, AfterValidator(_any_address)]
"""It may be a WebSocket's."""
Address = Annotated[AnyAddress, AfterValidator(_not_a_socket)]


def _pattern(source: str) -> str:
    try:
        if re.search(source, ""):
            raise ValueError("matches any text at all")
    except re.error as error:
        raise ValueError(f"is not a valid regular expression: {error}") from None
    return source


KEEP_ALIVE = 2
"""Seconds. Under the 5 after which common servers close an idle connection, so that no request races that."""


class ServerSettings(Settings):
    """How to treat a server that hubspec itself calls."""

    requests_per_minute: float | None = Field(default=None, gt=0)
    """Over all workers of a run on one machine."""
    keep_alive: Seconds = KEEP_ALIVE
    """How long an idle connection may be used again."""


class TargetSettings(ServerSettings):
    """What every kind of target has. A driver's own settings class checks the other keys."""

    model_config = ConfigDict(extra="allow")

    kind: str
    url: AnyAddress | None = None
    """Where an attached target is. For a launched one, where it will be: it may hold {port}."""
    launch: tuple[str, ...] = ()
    env: dict[str, str] = {}
    files: dict[str, str] = {}
    """Written into a launched target's scratch home before it starts."""
    programs: tuple[str, ...] = ("git", "sh")
    """All that is on a launched target's PATH."""
    lacks: tuple[Need, ...] = ()
    exclusive: bool = False
    """Nobody else uses this attached target."""
    repository: str | None = None
    """A checkout of the target, whose commit the run records."""
    prompts: tuple[str, ...] = ()
    """Files whose hashes the run records; wildcards work."""
    agents: tuple[str, ...] = ()
    """A team's agents. The first is who I talk to."""
    tools: tuple[str, ...] = ()
    """Their tools, so that a misspelt one is noticed although no turn shows it."""
    tool_error: Annotated[str, AfterValidator(_pattern)] = TOOL_ERROR
    """Marks a tool's result as a failure, where the protocol does not."""
    tool_declined: Annotated[str, AfterValidator(_pattern)] = TOOL_DECLINED
    """Marks the result that a call gets when it was not run, for want of my approval."""

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if not (self.url or self.launch or self.is_own_code):
            raise ValueError('needs "url", to attach to a running target, or "launch", to start one')
        return self

    @property
    def is_own_code(self) -> bool:
        """Whether it is a function of the project, which is launched in the user's folder and environment."""
        return self.kind == "python"

    @property
    def command(self) -> tuple[str, ...]:
        """What starts it. A driver's own settings may work that out."""
        return self.launch


class ModelSettings(Settings):
    """What the target's own model calls reach."""

    mode: Literal["scripted", "live", "record", "replay"] = "live"
    script: str = "default"
    """A name in fixtures/scripts, or a path. In every mode it says how to tell agent and stage."""
    port: int | None = Field(default=None, ge=1, le=65535)
    """Where the stand-in listens, for an attached target that was pointed at it."""
    kind: Literal["ollama", "openai", "azure", "responses", "anthropic", "gemini"] = "ollama"
    url: Address | None = None
    model: str | None = None
    """The real model that answers, whichever one the target asks for."""
    api_key: str = ""
    options: dict[str, Any] = {}
    """Added to every request to the real model, such as temperature or a token limit."""
    cassette: str | None = None
    """The folder of recordings; fixtures/cassettes/<profile> unless given."""
    delay: Seconds = 0
    """Added to each scripted or replayed answer. They spend it one at a time, as on a local model."""
    fault: str | None = None
    """A deliberate fault that the stand-in injects."""


class HelperModel(ServerSettings):
    """A model that hubspec itself calls: the judge, or the simulated user."""

    kind: Literal["openai", "ollama", "anthropic"]
    url: Address | None = None
    model: str
    api_key: str = ""
    votes: int = Field(default=1, ge=1, le=15)
    headers: dict[str, str] = {}
    body: dict[str, Any] = {}
    """Added to every request."""


class Timeouts(Settings):
    reply: Seconds = 90
    collaboration: Seconds = 300
    """For a phase, a recap or the tasks."""
    memory: Seconds = 120
    quiet: Seconds = 2
    join: Seconds = 0
    request: Seconds = 15
    """For an HTTP call that does not wait on a model."""
    launch: Seconds = 30
    judge: Seconds = 120


class KnownFailure(Settings):
    file: str
    scenario: str
    step: str
    why: str = Field(min_length=1)


class Profile(Settings):
    name: str
    """Set from the file's name."""
    description: str = ""
    target: TargetSettings
    model: ModelSettings = Field(default_factory=ModelSettings.model_construct)
    judge: HelperModel | None = None
    simulated_user: HelperModel | None = None
    roster: dict[str, str] = {}
    timeouts: Timeouts = Field(default_factory=Timeouts.model_construct)
    users: dict[str, dict[str, Any]] = {}
    known_failures: tuple[KnownFailure, ...] = ()

    @model_validator(mode="after")
    def _can_reach_the_stand_in(self) -> Self:
        if self.model.mode != "live" and not self.has_stand_in:
            raise ValueError(
                f'model.mode "{self.model.mode}" on an attached target needs "model.port": '
                "the port on this machine to which the target sends its model calls"
            )
        return self

    @property
    def is_launched(self) -> bool:
        return bool(self.target.launch) or self.target.is_own_code

    @property
    def has_stand_in(self) -> bool:
        """Whether the target's model calls pass through hubspec."""
        if self.is_launched:
            return self.model.mode != "live" or self.model.url is not None
        return self.model.port is not None
