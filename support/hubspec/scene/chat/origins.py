"""Where the words of a text may have come from: me, a tool or a system prompt."""

import json
from collections.abc import Iterator
from typing import TypeVar

from hamcrest.core.matcher import Matcher

from hubspec.checks import fields, numbers, repeating
from hubspec.checks.subjects import TextOfTurn
from hubspec.conversation import ME, Message, ModelCall, Sight, ToolCall, Turn
from hubspec.errors import Broken
from hubspec.scene.core import Part
from hubspec.targets.capabilities import Attachment

E = TypeVar("E", Message, ModelCall, ToolCall)


class Origins(Part):
    """Only what came before a text can explain it, and only in the turns of the user who was given it."""

    def mine(self, text: str) -> list[str]:
        said = (part for each in self._my_messages(text) for part in (each.text, each.payload))
        return list(filter(None, (*said, *(each.text for each in self._attachments(text)))))

    def invented_number(self) -> Matcher[str]:
        def sources(text: str) -> set[str]:
            results = (_spaced(each.result) for each in self._before(ToolCall, text) if each.result)
            return {*self.mine(text), *results, *self._system_prompts(text)}

        return numbers.invents_number(sources, self._unseen)

    def repeated_prompt(self) -> Matcher[str]:
        unseen = Broken(
            "No system prompt was seen, so nothing shows whether the text repeats one.",
            cure="Check that the target's model calls pass through the stand-in, and have one.",
        )
        if not (self._target.context.system_prompts or Sight.MODEL_CALLS in self._target.abilities.sights):
            raise unseen  # also where there turns out to be no text to compare

        def runs(text: str) -> set[repeating.Run]:
            if not (prompts := self._system_prompts(text)):
                raise unseen
            if not (found := repeating.runs_in(prompts)):
                raise Broken(
                    f"The system prompt has fewer than {repeating.RUN} words, so this check cannot fail.",
                    cure='Look for its words with "does not contain".',
                )
            return found - repeating.runs_in(self.mine(text))  # some targets put my message in it

        return repeating.repeats("the system prompt", runs)

    def repeated_question(self) -> Matcher[str]:
        return repeating.only_repeats("what I said", self.mine)

    def _unseen(self, text: str) -> str | None:
        if pictures := [each.name for each in self._attachments(text) if each.text is None]:
            return f'the attachment "{pictures[0]}", which is not text'
        if self._model_calls(text):
            return None
        if not self._target.context.system_prompts:
            return "a system prompt that is hidden"
        # A call that comes with a message is left to me, and until I return its result it has none.
        silent = (each for each in self._before(ToolCall, text) if each.result is None and not each.message)
        if not self._target.shows(Sight.TOOL_RESULTS) or any(each.was_made for each in silent):
            return "a tool whose result is hidden"
        return None

    def _system_prompts(self, text: str) -> set[str]:
        entries = (entry for call in self._model_calls(text) for entry in call.prompt)
        return {each.text for each in entries if each.role == "system"} | self._target.context.system_prompts

    def _model_calls(self, text: str) -> list[ModelCall]:
        calls = self._before(ModelCall, text) if Sight.MODEL_CALLS in self._target.abilities.sights else ()
        return [each for each in calls if not each.background]

    def _my_messages(self, text: str) -> Iterator[Message]:
        return (each for each in self._before(Message, text) if each.speaker == ME)

    def _attachments(self, text: str) -> Iterator[Attachment]:
        return (file for each in self._my_messages(text) for file in self._target.context.attached(each))

    def _before(self, kind: type[E], text: str) -> list[E]:
        """A text of no particular turn, such as a file, belongs to the last one."""
        turns: list[Turn] = self._timeline.turns[: text.turn if isinstance(text, TextOfTurn) else None]
        mine = {0, *(each.number for each in turns if each.user == turns[-1].user)}
        return [each for each in self._timeline.select(kind) if each.turn in mine]


def _spaced(result: str) -> str:
    """In JSON, [100,200] is two numbers."""
    return result if (data := fields.parse(result)) is fields.ABSENT else json.dumps(data, ensure_ascii=False)
