"""What was said and done, in the same words for every target, and how to wait for more. No I/O."""

from hubspec.conversation.collaboration import (
    Collaboration,
    FileChange,
    Phase,
    PhaseChange,
    Task,
    TaskStatus,
)
from hubspec.conversation.messages import Kind, Message, Role, ToolCall
from hubspec.conversation.model_calls import ModelCall, PromptEntry
from hubspec.conversation.transcript import Judgement, Transcript

__all__ = [
    "Collaboration",
    "FileChange",
    "Judgement",
    "Kind",
    "Message",
    "ModelCall",
    "Phase",
    "PhaseChange",
    "PromptEntry",
    "Role",
    "Task",
    "TaskStatus",
    "ToolCall",
    "Transcript",
]
