"""What was said and done: the events, the timeline that holds them, and how to wait for more. No I/O."""

from hubspec.conversation.collaboration import Collaboration, FileChange, Task, TaskStatus
from hubspec.conversation.events import (
    ASSISTANT,
    ME,
    AnyEvent,
    Approval,
    Handover,
    Kind,
    Message,
    ModelCall,
    Phase,
    PhaseChange,
    PromptEntry,
    Role,
    Sight,
    Source,
    Tokens,
    ToolCall,
    ToolState,
)
from hubspec.conversation.observer import Conventions, Observer, ToolResult
from hubspec.conversation.timeline import Timeline, Turn, TurnState
from hubspec.conversation.transcript import Action, Judgement, Transcript

__all__ = [
    "ASSISTANT",
    "ME",
    "Action",
    "AnyEvent",
    "Approval",
    "Collaboration",
    "Conventions",
    "FileChange",
    "Handover",
    "Judgement",
    "Kind",
    "Message",
    "ModelCall",
    "Observer",
    "Phase",
    "PhaseChange",
    "PromptEntry",
    "Role",
    "Sight",
    "Source",
    "Task",
    "TaskStatus",
    "Timeline",
    "Tokens",
    "ToolCall",
    "ToolResult",
    "ToolState",
    "Transcript",
    "Turn",
    "TurnState",
]
