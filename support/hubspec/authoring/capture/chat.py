"""My side of a chat, with checks wherever a reply looks wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from hubspec.authoring.capture.proposals import opening, propose
from hubspec.authoring.capture.sources import Captured
from hubspec.conversation import Kind, Message, Role
from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.errors import BadInput
from hubspec.scene.cast import MENTION
from hubspec.text.folding import fold
from hubspec.text.wording import shorten

LONGEST_REPLY = 1200
LONGEST_GOODBYE = 180

_GOODBYE = re.compile(
    r"(?:@\S+ )?(?:ok(?:ay)?,? )?(?:thanks|thank you|thx|bye|goodbye)\b[^?]{0,30}", re.IGNORECASE
)


@dataclass
class _Turn:
    question: Message
    heard: list[Message] = field(default_factory=list)

    @property
    def reply(self) -> str:
        return "\n\n".join(message.text for message in self.heard if message.is_answer)

    @property
    def is_command(self) -> bool:
        return self.question.text.startswith("/")


def write_chat(draft: Draft, captured: Captured, bad: Sequence[str]) -> None:
    turns = _turns(captured.messages)
    agents = list(dict.fromkeys(each.speaker for turn in turns for each in turn.heard)) or ["Assistant"]
    roles = list(map(captured.role_of, agents))
    private = len(agents) == 1 and not any(f"@{agents[0]}" in turn.question.text for turn in turns)
    draft.given("I am chatting with {}" if private else "I am in a channel with {}", gherkin.names(roles))
    mode, found = None, False
    for index, turn in enumerate(turns):
        if (now := turn.question.metadata.get("conversation_mode")) in ("chat", "code") and now != mode:
            (draft.when if index else draft.given)(f"the conversation is in {(mode := now)} mode")
        _say(draft, turn, captured, private=private)
        if not turn.is_command and (turn.heard or turn is turns[-1]):
            found |= _check(draft, turn, turns[:index], bad)
    if not found and turns[-1].reply.strip():
        draft.comment(
            "Nothing stands out, so this only rules out the last reply. Say instead what it should contain."
        )
        draft.then("the reply does not contain {}", opening(turns[-1].reply))


def _turns(messages: Sequence[Message]) -> list[_Turn]:
    turns: dict[str | None, _Turn] = {}
    for message in messages:
        if message.role is Role.USER and message.kind is not Kind.TOOL_RESULT:
            turns[message.id] = _Turn(message)
        elif turns and (message.is_answer or message.kind is Kind.ERROR):
            turns.get(message.reply_to, next(reversed(turns.values()))).heard.append(message)
    if not turns:
        raise BadInput("The user says nothing in this conversation, so there is nothing to replay.")
    return list(turns.values())


def _say(draft: Draft, turn: _Turn, captured: Captured, *, private: bool) -> None:
    text = MENTION.sub(lambda found: f"@{captured.role_of(found[1])}", turn.question.text)
    if turn.is_command:
        draft.when("I send the command {}", text)
    elif private or MENTION.search(text) or not turn.heard:
        draft.when("I say {}", text)
    else:
        draft.when("I say {} to {}", text, gherkin.name(captured.role_of(turn.heard[0].speaker)))


def _check(draft: Draft, turn: _Turn, earlier: Sequence[_Turn], bad: Sequence[str]) -> bool:
    errors = [message for message in turn.heard if message.kind is Kind.ERROR]
    if errors or not (turn.reply.strip() or any(message.tool_calls for message in turn.heard)):
        draft.comment(f'Seen: the error "{shorten(errors[0].text, 80)}".' if errors else "Seen: no reply.")
        draft.then("the reply is not empty")
        return True
    longest = LONGEST_GOODBYE if _GOODBYE.fullmatch(turn.question.text) else LONGEST_REPLY
    found = bool(turn.reply) and propose(draft, "the reply", turn.reply, bad, longest=longest)
    if not found and turn.reply and any(fold(turn.reply) == fold(each.reply) for each in earlier):
        draft.comment("Seen: the same reply as before.")
        draft.then("the reply does not contain {}", opening(turn.reply))
        return True
    return found
