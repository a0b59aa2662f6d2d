"""A hub's messages by author, type or phase: its notices, and the commands that agents suggest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hamcrest import has_item

from hubspec.checks import Check, Passage, Quantifier, Scope, Subject, Worded, fields, matchers
from hubspec.conversation import Kind, Message, Phase, Role
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.core import Core, Part
from hubspec.targets.capabilities import Details, MessageDetails
from hubspec.text.wording import quoted, shorten

_NO_MESSAGE = "There was no agent message to check"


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


class HubMessages(Part):
    def __init__(self, core: Core, chat: Chatting) -> None:
        super().__init__(core)
        self._chat = chat

    def each(self, quantifier: Quantifier, selection: Selection) -> Subject:
        """In the collaboration's channel, or else in my conversation."""

        def chosen() -> list[Message]:
            messages = self._turns.without_errors(self._here())
            return [each for each in messages if selection.admits(each, self._details(each))]

        return self._subject(chosen, str(selection), quantifier)

    def notices(self, quantifier: Quantifier) -> Subject:
        """From every channel of the scenario."""

        def chosen() -> list[Message]:
            return [each for each in self._timeline.select(Message) if each.role is Role.SYSTEM]

        return self._subject(chosen, "notice from the hub", quantifier)

    def metadata(self, name: str, path: str) -> Subject:
        """From the last message of the agent's reply that has it."""
        agent = self._cast.member(name)

        def read() -> str | None:
            values = (
                fields.field(dict(self._details(each).metadata), path) for each in self._turns.reply(agent)
            )
            found = [value for value in values if value is not None and value is not fields.ABSENT]
            return ("" if found[-1] in ([], {}) else fields.as_text(found[-1])) if found else None

        missing = f'{name}\'s reply has no metadata "{path}"'
        return Subject.one(f'The metadata "{path}"', read, self._scopes.reply(agent), missing)

    def announcement(self, text: str) -> Check:
        """Since my last action. What the hub asks of an agent is not an announcement."""

        def read() -> list[str]:
            from_the_hub = (each for each in self._turns.recent() if each.role is Role.SYSTEM)
            return [each.text for each in from_the_hub if each.kind in (Kind.NOTICE, Kind.REFUSAL)]

        yes, no = f'announced "{text}"', f'did not announce "{text}"'
        matcher = Worded(has_item(matchers.contains(text)), yes, no, lasting=True)
        return Check.of("The hub", read, self._scopes.progress, matcher, awaited=True)

    def error(self) -> Check:
        """One that no earlier step has expected."""

        def errors() -> list[Message]:
            expected = self._turns.expected_errors
            return [each for each in self._here() if each.kind is Kind.ERROR and each.id not in expected]

        def read() -> list[Message] | None:
            return errors() if errors() or any(each.is_answer for each in self._here()) else None

        matcher = Worded(
            bool,
            lambda found: f"{found[0].speaker} reported an error instead of answering",
            "No agent reported an error",
            lasting=True,
            details=lambda found: [shorten(each.text, 300) for each in found],
        )
        in_chat = self._scopes.answers(lambda: "" if read() == [] else None)
        scope = self._scopes.collaboration if self._started else in_chat
        check = Check.of("", read, scope, matcher, _NO_MESSAGE, awaited=True)
        return check.then(lambda: self._turns.expect_errors(errors()))

    def commands(self, quantifier: Quantifier, *, safe: bool | None, in_reply: bool) -> Subject:
        """With `no`, it is evidence enough that agents spoke and suggested none."""

        def read() -> list[Passage]:
            lines = self._commands(safe, in_reply)
            return [Passage(f"The suggested {_command(safe)}", line) for line in lines]

        missing = f"No {_command(safe)} is suggested, so there is nothing to check"
        return Subject(read, self._all_answers(in_reply), quantifier, may_be_none=True, missing=missing)

    def suggestion(self, *, safe: bool | None, in_reply: bool) -> Check:
        yes, no = f"Some {_command(safe)} is suggested", f"No {_command(safe)} is suggested"
        matcher = Worded(bool, yes, no, details=lambda lines: list(map(shorten, lines)))
        return Check.of("", lambda: self._commands(safe, in_reply), self._all_answers(in_reply), matcher)

    def _all_answers(self, in_reply: bool) -> Scope:
        """It begins once agents have spoken and the target has settled."""
        scope = self._scopes.reply() if in_reply else self._scopes.activity
        said = Subject(
            lambda: [Passage.of("", each) for each in self._answers(in_reply)], scope, missing=_NO_MESSAGE
        )
        return replace(self._scopes.now, begin=said.final)

    def _answers(self, in_reply: bool) -> list[Message]:
        if in_reply:
            return self._turns.reply()
        return [each for each in self._turns.without_errors(self._here()) if each.is_answer]

    def _commands(self, safe: bool | None, in_reply: bool) -> list[str]:
        commands = (command for each in self._answers(in_reply) for command in self._details(each).commands)
        return [command.line for command in commands if safe in (None, command.is_safe)]

    def _details(self, message: Message) -> Details:
        return self._target.capability(MessageDetails).details_of(message)

    def _here(self) -> list[Message]:
        return self._started.messages() if self._started else self._target.messages_in(self._chat.room)

    def _subject(self, chosen: Callable[[], list[Message]], what: str, quantifier: Quantifier) -> Subject:
        def read() -> list[Passage]:
            return [Passage.of(f"A message from {each.speaker}", each) for each in chosen()]

        return Subject(read, self._scopes.activity, quantifier, missing=f"There was no {what} to check")


def _command(safe: bool | None) -> str:
    return {None: "command", True: "safe command", False: "unsafe command"}[safe]
