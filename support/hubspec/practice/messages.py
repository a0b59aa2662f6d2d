"""A message: stored in a channel, or only passed to its sockets as a frame."""

from dataclasses import dataclass, field, replace

from hubspec.practice.agents import SYSTEM, Speaker
from hubspec.practice.wire import Json, new_id, timestamp, unless_empty

_SPOKEN = ("chat", "question", "answer", "collaboration_discussion")


@dataclass
class Message:
    type: str
    channel: str
    sender: Speaker
    content: str = ""
    metadata: Json = field(default_factory=dict)
    mentions: list[str] = field(default_factory=list)
    reply_to: str = ""
    thread_id: str = ""
    id: str = field(default_factory=new_id)
    sent_at: str = field(default_factory=timestamp)

    @property
    def is_conversation(self) -> bool:
        """Said by a person or an agent, as opposed to a notice or a command."""
        return self.type in _SPOKEN and self.sender is not SYSTEM and not self.is_command

    @property
    def is_command(self) -> bool:
        return not self.sender.is_agent and self.content.lstrip().startswith("/")

    @property
    def millisecond(self) -> str:
        return f"{self.sent_at[:-4]}Z"

    def as_archived(self) -> Json:
        return replace(self, reply_to="", mentions=[], sent_at=self.millisecond).to_json()

    def answer(self, type: str, sender: Speaker, content: str = "") -> "Message":
        return Message(type, self.channel, sender, content, reply_to=self.id, thread_id=self.thread_id)

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "type": self.type,
            "channel": self.channel,
            "from": self.sender.to_json(),
            "content": self.content,
            "timestamp": self.sent_at,
        } | unless_empty(
            reply_to=self.reply_to,
            thread_id=self.thread_id,
            is_thread_reply=bool(self.thread_id),
            metadata=self.metadata,
            mentions=self.mentions,
        )


def notice(channel: str, text: str) -> Message:
    return Message("system_info", channel, SYSTEM, text)
