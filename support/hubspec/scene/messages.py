"""Messages chosen by author, type or phase, and the commands that they suggest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import Message, Phase, Role
from hubspec.errors import Failed
from hubspec.scene.progress import Progress
from hubspec.scene.scene import Scene
from hubspec.targets.details import Details, MessageDetails
from hubspec.text.wording import quoted, shorten


@dataclass(frozen=True)
class Selection:
    agents_only: bool
    types: Sequence[str] = ()
    phase: Phase | None = None

    def admits(self, message: Message, details: Details) -> bool:
        if self.types:
            wanted = details.type in self.types and (message.role is Role.AGENT or not self.agents_only)
        else:
            wanted = message.is_answer or not self.agents_only
        in_phase = self.phase is None or details.phase == self.phase
        return wanted and in_phase and message.role is not Role.USER and bool(message.text.strip())

    def __str__(self) -> str:
        of_type = f" of type {quoted(self.types, 'or')}" if self.types else ""
        in_phase = f" in the {self.phase} phase" if self.phase else ""
        return f"{'agent ' if self.agents_only else ''}message{of_type}{in_phase}"


class Messages:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._details = scene.capability(MessageDetails).details_of

    def each(self, quantifier: Quantifier, selection: Selection) -> Subject:
        """In the collaboration's channel, or else in my conversation."""

        def chosen() -> list[Message]:
            return [each for each in self._here() if selection.admits(each, self._details(each))]

        return self._subject(chosen, str(selection), quantifier)

    def notices(self, quantifier: Quantifier) -> Subject:
        """From every channel of the scenario."""

        def chosen() -> list[Message]:
            self._scene.read()
            return [each for each in self._scene.transcript.messages if each.role is Role.SYSTEM]

        return self._subject(chosen, "notice from the hub", quantifier)

    def commands(self, quantifier: Quantifier, *, safe: bool | None, in_reply: bool) -> Subject:
        """With `no`, it is evidence enough that agents spoke and suggested none."""

        def read() -> list[Passage]:
            lines = self._commands(safe, in_reply)
            if not lines and quantifier is not Quantifier.NO:
                raise Failed(f"No {_command(safe)} is suggested, so there is nothing to check.")
            return [Passage(f"The suggested {_command(safe)}", line) for line in lines]

        return Subject(read, quantifier=quantifier, may_be_none=True)

    def expect_command(self, *, some: bool, safe: bool | None, in_reply: bool) -> None:
        lines = self._commands(safe, in_reply)
        if bool(lines) != some:
            message = f"No {_command(safe)} is suggested." if some else f"Some {_command(safe)} is suggested:"
            raise Failed(message, details=list(map(shorten, lines)))

    def expect_no_error(self) -> None:
        self._answers()

    def _commands(self, safe: bool | None, in_reply: bool) -> list[str]:
        messages = self._scene.replies.final() if in_reply else self._answers()
        commands = (command for message in messages for command in self._details(message).commands)
        return [command.line for command in commands if safe in (None, command.is_safe)]

    def _answers(self) -> list[Message]:
        """Once the target has settled. There is at least one, and no agent has reported an error."""

        def answers() -> list[Message]:
            return [each for each in self._here() if each.is_answer]

        self._wait(answers, "agent message")
        self._scene.waiting.settle()
        return answers()

    def _here(self) -> Sequence[Message]:
        scene = self._scene
        messages = (scene.team.job.room if scene.team.has_job else scene.chat.room).read()
        scene.replies.refuse_errors(messages)
        return messages

    def _subject(self, chosen: Callable[[], list[Message]], what: str, quantifier: Quantifier) -> Subject:
        def read() -> list[Passage]:
            return [Passage(f"A message from {each.speaker}", each.text) for each in self._wait(chosen, what)]

        return Subject(read, self._scene.waiting.settle, quantifier)

    def _wait(self, chosen: Callable[[], list[Message]], what: str) -> list[Message]:
        scene = self._scene

        def otherwise() -> str:
            return f"There was no {what} to check"

        scene.replies.wait_for_previous()
        if scene.team.has_job:
            return scene.part(Progress).wait(lambda _: chosen(), otherwise)
        seconds = scene.profile.timeouts.reply
        return scene.waiting.until(chosen, seconds=seconds, otherwise=otherwise, stuck=lambda: "all is quiet")


def _command(safe: bool | None) -> str:
    return {None: "command", True: "safe command", False: "unsafe command"}[safe]
