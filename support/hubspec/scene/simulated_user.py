"""A model takes my side of the conversation for a while."""

from typing import TYPE_CHECKING

from hubspec.conversation import Role
from hubspec.errors import BadInput, Broken, Failed
from hubspec.models.judge_prompt import Line
from hubspec.models.simulated_user import YOU, SimulatedUser
from hubspec.text.secrets import mask
from hubspec.text.wording import count, shorten

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene


class Understudy:
    def __init__(self, scene: "Scene") -> None:
        self._scene, self._user = scene, SimulatedUser(scene.profile)
        scene.cleanups.callback(self._user.close)

    def talk(self, who: str, most_turns: int) -> None:
        """Until the user is done or out of turns. Each message has its reply when this returns."""
        if most_turns < 1:
            raise BadInput("A user with no turns says nothing. Give it at least 1.")
        self._scene.replies.wait_for_previous()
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
        if message.startswith("/"):  # a hub would carry it out, and a reply can talk a model into anything
            raise Broken(f'The simulated user may not send a command, but wrote "{shorten(message, 60)}".')
        where = self._scene.chat.conversation
        channel = where.members if where and not where.private else ()
        self._scene.chat.say(message, to=channel[0] if channel else None)
        if not any(reply.text.strip() for reply in self._scene.replies.final()):
            raise Failed(f'The reply to "{shorten(message, 60)}" has no text for the user to read.')

    def _conversation(self) -> list[Line]:
        return [
            (YOU if message.role is Role.USER else message.speaker, mask(message.text))
            for message in self._scene.transcript.messages
            if message.role is Role.USER or message.is_answer
        ]

    def _note(self, ending: str) -> None:
        self._scene.transcript.notes.append(f"The simulated user {ending}.")
