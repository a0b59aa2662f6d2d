"""What a step can need of a target. A scenario is skipped where the profile lacks one of its needs."""

from enum import StrEnum


class Need(StrEnum):
    CHAT = "chat"
    CHANNELS = "channels"
    COMMANDS = "commands"
    CHAT_MODE = "chat-mode"
    INTENT = "intent"
    INTERJECT = "interject"
    MESSAGE_DETAILS = "message-details"
    TOOL_CALLS = "tool-calls"
    TOOL_ARGUMENTS = "tool-arguments"
    TOOL_RESULTS = "tool-results"
    WORKSPACE = "workspace"
    BOUND_WORKSPACE = "bound-workspace"
    SHARED_DISK = "shared-disk"
    COLLABORATION = "collaboration"
    PLAN_APPROVAL = "plan-approval"
    LEARNING = "learning"
    MEMORY = "memory"
    EXCLUSIVE = "exclusive"
    STAND_IN = "stand-in"
    SCRIPTED_MODEL = "scripted-model"
    JUDGE = "judge"
    SIMULATED_USER = "simulated-user"
