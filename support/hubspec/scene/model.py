"""The target's model, through the stand-in: what it will answer, and what it was asked."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hubspec.checks import fields
from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import ModelCall
from hubspec.errors import BadInput, Broken, Failed
from hubspec.scene.progress import Progress
from hubspec.scene.scene import Scene
from hubspec.text.wording import count, quoted, shorten, suggest

if TYPE_CHECKING:
    from hubspec.models.standin import Take


class Model:
    def __init__(self, scene: Scene) -> None:
        if scene.take is None or scene.stage.stand_in is None:
            raise Broken("This step needs the stand-in, and the target's model calls do not pass through it.")
        self._scene = scene
        self._take: Take = scene.take
        self._stages = scene.stage.stand_in.stages

    def answer(
        self, text: str, name: str | None = None, stage: str | None = None, *, delay: float = 0
    ) -> None:
        text = self._scene.cast.translate_mentions(text)
        self._script().answer([text], agent=self._agent(name), stage=self._stage(stage), delay=delay)

    def call_tool(self, tool: str, arguments: Mapping[str, str]) -> None:
        parsed = {name: fields.parse(cell) for name, cell in arguments.items()}
        values = {
            name: arguments[name] if value is fields.ABSENT else value for name, value in parsed.items()
        }
        self._script().call_tool(tool, values, agent=None)

    def fail(self, name: str | None = None, stage: str | None = None) -> None:
        self._script().fail(agent=self._agent(name), stage=self._stage(stage))

    def hang(self, name: str | None = None, stage: str | None = None) -> None:
        self._script().hang(agent=self._agent(name), stage=self._stage(stage))

    def prompt(self, name: str | None = None) -> Subject:
        return Subject(lambda: [_as_passage(call) for call in self._producing_calls(name)])

    def prompts(self, quantifier: Quantifier) -> Subject:
        def read() -> list[Passage]:
            self._let_answers_finish()
            return [_as_passage(call) for call in self._some(self._foreground(self._take.calls))]

        return Subject(read, quantifier=quantifier)

    def expect_no_call(self) -> None:
        exchange = self._scene.chat.last
        self._let_answers_finish()
        if calls := self._foreground(self._take.calls[exchange.calls_before :]):
            asked = [f"{call.agent or 'An agent'}: {shorten(call.prompt[-1].text)}" for call in calls]
            raise Failed(
                f"The model was called {count(len(calls), 'time')} for my last message:", details=asked
            )

    def expect_tool(self, tool: str, *, offered: bool) -> None:
        for call in self._producing_calls(None):
            if (tool in call.tools) != offered:
                have = f"the tools {quoted(call.tools)}" if call.tools else "no tools"
                raise Failed(
                    f'The model was {"not " if offered else ""}offered the tool "{tool}": it had {have}.'
                )

    def _script(self) -> "Take":
        self._scene.preparation.add("what the model does")
        return self._take

    def _producing_calls(self, name: str | None) -> Sequence[ModelCall]:
        """For each agent who replied, its last call; in a collaboration, the last call of all."""
        scene, agent = self._scene, self._agent(name)
        if scene.chat.exchanges:
            scene.replies.wait(name)
            calls = self._take.calls[scene.chat.last.calls_before :]
        else:
            self._let_answers_finish()
            calls = self._take.calls
        chosen = self._some([call for call in self._foreground(calls) if agent in (None, call.agent)])
        return list({call.agent: call for call in chosen}.values()) if scene.chat.exchanges else chosen[-1:]

    def _let_answers_finish(self) -> None:
        self._scene.replies.wait_for_previous()
        if self._scene.team.has_job:
            self._scene.part(Progress).after_planning()
        self._scene.waiting.settle()

    def _foreground(self, calls: Sequence[ModelCall]) -> list[ModelCall]:
        return [call for call in calls if not call.background]

    def _some(self, calls: list[ModelCall]) -> list[ModelCall]:
        if not calls:
            raise Failed("The model was not called, so there is no prompt to check.")
        return calls

    def _agent(self, name: str | None) -> str | None:
        return self._scene.cast.agent(name) if name else None

    def _stage(self, stage: str | None) -> str | None:
        if stage is None or stage in self._stages:
            return stage
        if (singular := stage.removesuffix("s")) in self._stages:
            return singular
        raise BadInput(f'The script has no stage "{stage}". {suggest(stage, self._stages)}')


def _as_passage(call: ModelCall) -> Passage:
    return Passage(f"{call.agent}'s prompt" if call.agent else "The prompt", call.text)
