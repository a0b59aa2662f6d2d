"""A model takes my side of the conversation for a while."""

from hubspec.conversation import Role, Transcript
from hubspec.errors import BadInput, Broken, NothingToCheck
from hubspec.judge.prompt import Line
from hubspec.judge.simulated_user import YOU, UserModel
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.chat.replies import Replies
from hubspec.scene.core import Core, Part
from hubspec.secrets import mask
from hubspec.text.wording import count, shorten


class SimulatedUser(Part):
    def __init__(self, core: Core, model: UserModel, chat: Chatting, transcript: Transcript) -> None:
        super().__init__(core)
        self._user, self._chat, self._replies, self._transcript = model, chat, Replies(core), transcript

    def talk(self, who: str, most_turns: int) -> None:
        """Until the user is done or out of turns. Each message has its reply when this returns."""
        if most_turns < 1:
            raise BadInput("A user with no turns says nothing. Give it at least 1.")
        self._turns.wait()
        for taken in range(most_turns):
            turn = self._user.next_turn(who, self._conversation())
            if turn.message:
                self._say(turn.message)
            elif taken == 0:
                raise Broken("The simulated user stopped before saying anything.")
            if turn.done:
                self._note(f"was done after {count(taken + bool(turn.message), 'turn')}")
                return
        self._note(f"was not done when its {count(most_turns, 'turn')} ran out")

    def _say(self, message: str) -> None:
        if message.startswith("/"):  # a hub would carry it out, and a reply might have asked for it
            raise Broken(f'The simulated user may not send a command, but wrote "{shorten(message, 60)}".')
        channel = () if self._chat.private else self._chat.members
        self._chat.say(message, to=channel[0] if channel else None)
        if not any(reply.text.strip() for reply in self._replies.reply().final()):
            raise NothingToCheck(f'The reply to "{shorten(message, 60)}" has no text for the user to read.')

    def _conversation(self) -> list[Line]:
        return [
            (YOU if message.role is Role.USER else message.speaker, mask(message.text))
            for message in self._transcript.messages
            if message.role is Role.USER or message.is_answer
        ]

    def _note(self, ending: str) -> None:
        self._transcript.notes.append(f"The simulated user {ending}.")
