"""The hub's JSON, checked and put into our own words."""

import time
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from hubspec.conversation import ME, Collaboration, Kind, Message, Phase, Role, Task, TaskStatus, ToolCall
from hubspec.errors import Unreadable
from hubspec.text.thinking import split_thinking
from hubspec.text.wording import shorten

FLEETING = {"agent_status", "stream_delta", "stream_end"}
"""Types of frame that are never stored."""

MARK = "hubspec_message"
"""The metadata key by which we know our own message: sending one does not return its id."""

_AGENT_KINDS = {
    "chat": Kind.CHAT,
    "answer": Kind.CHAT,
    "user_question": Kind.CHAT,
    "collaboration_discussion": Kind.TURN,
    "file_change": Kind.FILE_CHANGE,
}
_MODEL_CURES = {
    "rate_limit": "Its model answered 429: wait, or run fewer scenarios at once.",
    "provider_unavailable": "Its model is not installed or not running: start it, or give the agent another.",
    "provider_error": "Its model failed or answered with nothing: see the model server's log.",
}
_CUT_OFF = ("length", "timeout", "cancelled", "error")
_BULKY = {"collaboration_data", "recap_context"}


class Shape(BaseModel):
    """The hub leaves out what is empty, or sends null for it, and adds fields freely."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return (
            {key: value for key, value in data.items() if value is not None}
            if isinstance(data, dict)
            else data
        )


S = TypeVar("S", bound=Shape)


def parse(shape: type[S], data: Any) -> S:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise _nonsense(shape, data, f"{where}: {fault['msg']}" if where else fault["msg"]) from None


def each(shape: type[S], data: Any) -> list[Any]:
    """The items of what should be a list of `shape`."""
    if data is not None and not isinstance(data, list):
        raise _nonsense(shape, data, "a list was expected")
    return data or []


def parse_all(shape: type[S], data: Any) -> list[S]:
    return [parse(shape, item) for item in each(shape, data)]


def _nonsense(shape: type[Shape], data: Any, why: str) -> Unreadable:
    what = shape.__name__.removeprefix("Hub").lower()
    return Unreadable(f"The hub sent {what} data that hubspec cannot read ({why}): {shorten(str(data), 120)}")


class HubAgent(Shape):
    id: str
    name: str
    type: str = ""
    is_paused: bool = False
    ai_provider: str = ""
    ai_model: str = ""
    model: str = ""


class HubChannel(Shape):
    name: str
    agents: list[HubAgent] = []


class HubThread(Shape):
    reply_count: int = 0
    participants: list[str] = []


class HubContext(Shape):
    summary_len: int


class HubSender(Shape):
    id: str = ""
    name: str = ""
    type: str = ""


class HubMessage(Shape):
    id: str
    type: str
    sender: HubSender = Field(alias="from")
    timestamp: datetime
    channel: str = ""
    content: str = ""
    reply_to: str = ""
    metadata: dict[str, Any] = {}

    @property
    def at(self) -> float:
        """Go writes a time that was never set as the year 1, which would make any reply look quick."""
        return self.timestamp.timestamp() if 1970 < self.timestamp.year < 9999 else time.time()

    @property
    def role(self) -> Role:
        if self.sender.id == "system":
            return Role.SYSTEM
        return Role.USER if self.sender.type == "human" or MARK in self.metadata else Role.AGENT

    @property
    def kind(self) -> Kind:
        if self.role is Role.USER:
            return Kind.CHAT
        if self.role is Role.AGENT:
            failed = self.metadata.get("error_code") or self.metadata.get("generation_error")
            return Kind.ERROR if failed else _AGENT_KINDS.get(self.type, Kind.NOTICE)
        if self.type == "collaboration_task":
            return Kind.TASK
        if self.content.lstrip().startswith("❌"):
            return Kind.REFUSAL
        hands_off = "Collaboration turn handoff" in self.content or "You're up first" in self.content
        return Kind.HANDOFF if hands_off else Kind.NOTICE


def read_message(data: Any) -> Message:
    wire = parse(HubMessage, data)
    text, thinking = split_thinking(wire.content) if wire.role is Role.AGENT else (wire.content, "")
    metadata = {key: value for key, value in wire.metadata.items() if key not in _BULKY}
    listed = each(HubToolStep, metadata.get("tool_steps"))
    steps = [parse(HubToolStep, step) for step in listed if isinstance(step, dict)]
    return Message(
        id=wire.id,
        speaker=ME if MARK in metadata else wire.sender.name,
        role=wire.role,
        text=text,
        kind=wire.kind,
        at=wire.at,
        channel=wire.channel,
        reply_to=wire.reply_to or None,
        thinking=thinking or str(metadata.get("reasoning_text", "")),
        tool_calls=tuple(ToolCall(step.name) for step in steps if step.kind == "start"),
        metadata=metadata,
        raw=data | {"metadata": metadata},
        whole=metadata.get("terminal_reason") not in _CUT_OFF,
        cure=_MODEL_CURES.get(str(metadata.get("error_code")), ""),
    )


class HubToolStep(Shape):
    """A call starts, and then has a result or an error. No step holds its arguments."""

    name: str = ""
    kind: str = ""


class HubChange(Shape):
    id: str
    file_path: str = ""
    channel: str = ""
    agent: HubSender | None = None


class HubMember(Shape):
    agent_name: str


class HubTask(Shape):
    id: str
    title: str = ""
    description: str = ""
    assigned_name: str = ""
    status: str = "pending"
    dependencies: list[str] = []


class HubPlan(Shape):
    content: str = ""
    version: int = 0


class HubDiscussion(Shape):
    status: str = ""
    current_round: int = 0
    max_rounds: int = 0
    total_message_count: int = 0
    max_total_messages: int = 0


class HubCollaborationState(Shape):
    id: str
    phase: Phase
    channel: str = ""
    title: str = ""
    description: str = ""
    agents: list[HubMember] = []
    plan: HubPlan = Field(default_factory=HubPlan)
    tasks: list[HubTask] = []
    discussion: HubDiscussion = Field(default_factory=HubDiscussion)
    planning_discussion: HubDiscussion | None = None
    planning_recap: str = ""
    planning_recap_status: str = ""
    session_recap: str = ""
    session_recap_status: str = ""
    working_directory: str = ""
    source_repo_path: str = ""
    workspace_acknowledged: bool = False


def read_collaboration(data: Any) -> Collaboration:
    wire = parse(HubCollaborationState, data)
    numbers = {task.id: number for number, task in enumerate(wire.tasks, start=1)}
    # Approval swaps the discussion for an empty one.
    discussion = wire.planning_discussion or wire.discussion
    return Collaboration(
        id=wire.id,
        channel=wire.channel,
        goal=wire.title or wire.description,
        phase=wire.phase,
        team=tuple(member.agent_name for member in wire.agents),
        plan=wire.plan.content,
        plan_version=wire.plan.version,
        tasks=tuple(_read_task(task, numbers) for task in wire.tasks),
        discussion=discussion.status,
        rounds=(min(discussion.current_round, discussion.max_rounds), discussion.max_rounds),
        turns=(discussion.total_message_count, discussion.max_total_messages),
        planning_recap=wire.planning_recap_status,
        final_recap=wire.session_recap_status,
        recap=wire.session_recap or ("" if wire.session_recap_status else wire.planning_recap),
        working_directory=wire.working_directory,
        source_directory=wire.source_repo_path,
        workspace_confirmed=wire.workspace_acknowledged,
        raw={key: value for key, value in data.items() if not key.endswith("discussion")},
    )


def _read_task(task: HubTask, numbers: dict[str, int]) -> Task:
    try:
        status = TaskStatus(task.status.replace("_", " "))
    except ValueError:
        raise Unreadable(
            f'The hub gives a task the status "{task.status}", which hubspec does not know.'
        ) from None
    after = tuple(numbers[other] for other in task.dependencies if other in numbers)
    return Task(task.id, numbers[task.id], task.title, task.description, task.assigned_name, status, after)
