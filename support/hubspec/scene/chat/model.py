"""The target's model, through the stand-in: what it will answer, and what it was asked."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from hamcrest import has_item

from hubspec.checks import Check, Evidence, Passage, Quantifier, Query, Scope, Subject, Worded, fields
from hubspec.checks.subjects import TextOfTurn
from hubspec.conversation import ASSISTANT, ModelCall, Sight, ToolCall
from hubspec.errors import Broken, Unseen
from hubspec.scene.core import Core, Part
from hubspec.standin import ScenarioCalls
from hubspec.text.wording import count, duration, quoted, shorten

_SEES = frozenset({Sight.MESSAGES, Sight.MODEL_CALLS})
_NOT_CALLED = "The model was not called, so there is no prompt to check"


class Model(Part):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        if core.target.model is None:
            raise Unseen("This step needs the stand-in, and the target's model calls do not pass through it.")
        self._calls: ScenarioCalls = core.target.model

    def answer(
        self, text: str, name: str | None = None, stage: str | None = None, *, delay: float = 0
    ) -> None:
        verb = f"takes {duration(delay)} to answer" if delay else "answers"
        step = _step(f'{verb} "{shorten(text, 60)}"' if text else "answers with nothing", name, stage)
        text = self._cast.translate_mentions(text)
        self._script().answer(
            [text], agent=self._agent(name), stage=self._stage(stage), delay=delay, step=step
        )

    def call_tool(self, tool: str, arguments: Mapping[str, str], name: str | None = None) -> None:
        step = _step(f'calls the tool "{tool}"', name)
        self._script().call_tool(tool, fields.as_values(arguments), agent=self._agent(name), step=step)

    def hand_over(self, to: str, name: str | None = None) -> None:
        step = _step(f"hands over to {to}", name)
        self._script().hand_over(self._cast.agent(to), agent=self._agent(name), step=step)

    def fail_once(self, status: int, name: str | None = None, stage: str | None = None) -> None:
        step = _step("is rate limited once" if status == 429 else "fails once", name, stage)
        self._script().fail_once(status, agent=self._agent(name), stage=self._stage(stage), step=step)

    def fail(self, name: str | None = None, stage: str | None = None) -> None:
        self._script().fail(
            agent=self._agent(name), stage=self._stage(stage), step=_step("fails", name, stage)
        )

    def hang(self, name: str | None = None, stage: str | None = None) -> None:
        step = _step("never answers", name, stage)
        self._script().hang(agent=self._agent(name), stage=self._stage(stage), step=step)

    def wait_until_asked(self) -> None:
        """For all that is lined up, unless the target comes to rest first."""
        if self._timeline.turn and self._calls.not_asked_for:
            self._scopes.activity.expect(lambda: not self._calls.not_asked_for)

    def refuse_unasked(self) -> None:
        """Only after an action. Without one, nothing in the scenario can rest on the model."""
        if self._timeline.turn and (steps := self._calls.not_asked_for):
            asked = dict.fromkeys(
                f"{call.agent}, during {call.stage}" for call in self._timeline.select(ModelCall)
            )
            raise Broken(
                f"The target never asked for what this step lined up: {steps[0]}.",
                details=[f"It asked for {each}" for each in asked],
                cure="Correct the step's agent or stage, or move it to the scenarios that need it.",
            )

    def prompt(self, name: str | None = None) -> Subject:
        def read() -> list[Passage]:
            return [
                replace(_as_passage(call), only_against=earlier)
                for call, earlier in self._producing_calls(name)
            ]

        return Subject(read, self._producing(name), sees=_SEES, missing=_NOT_CALLED)

    def prompts(self, quantifier: Quantifier) -> Subject:
        def read() -> list[Passage]:
            return list(map(_as_passage, self._foreground()))

        return Subject(read, self._scopes.model_calls, quantifier, sees=_SEES, missing=_NOT_CALLED)

    def summary_prompt(self) -> Subject:
        def read() -> list[Passage]:
            calls = [call for call in self._timeline.select(ModelCall) if call.stage == "summary"]
            return [replace(_as_passage(call), name="The prompt for the summary") for call in calls[-1:]]

        scope = replace(self._scopes.turn(), begin=self._scopes.finished.begin)
        return Subject(read, scope, sees=_SEES, missing="The model was not asked for a summary")

    def called(self) -> Check:
        """For my last message."""
        since = self._turns.last.turn

        def asked(calls: Sequence[ModelCall]) -> list[str]:
            return [f"{call.agent or 'An agent'}: {shorten(call.prompt[-1].text)}" for call in calls]

        def fact(calls: Sequence[ModelCall]) -> str:
            how_often = f"called {count(len(calls), 'time')}" if calls else "not called"
            return f"was {how_often} for my last message"

        query = Query(
            lambda: [Evidence("The model", self._foreground(since))], self._scopes.model_calls, sees=_SEES
        )

        def excuse_if_not_called() -> None:
            if not self._foreground(since):
                self._calls.spare_the_rest()

        return Check(query, Worded(bool, fact, lasting=True, details=asked)).then(excuse_if_not_called)

    def offer(self, tool: str) -> Check:
        def fact(tools: Sequence[str]) -> str:
            had = f"the tools {quoted(tools)}" if tools else "no tools"
            return f'was {"" if tool in tools else "not "}offered the tool "{tool}": it had {had}'

        def read() -> list[Evidence[tuple[str, ...]]]:
            calls = self._producing_calls(None)
            return [Evidence("The model", call.tools, only_against=earlier) for call, earlier in calls]

        query = Query(read, self._producing(None), sees=_SEES, missing=_NOT_CALLED)
        return Check(query, Worded(has_item(tool), fact))

    def _script(self) -> ScenarioCalls:
        self._turns.preparation.add("what the model does")
        return self._calls

    def _producing(self, name: str | None) -> Scope:
        if not self._turns.exchange:
            return self._scopes.model_calls
        return self._scopes.reply(name and self._cast.member(name)).at_once()

    def _producing_calls(self, name: str | None) -> list[tuple[ModelCall, bool]]:
        """Those for my last message, each with whether its agent called again. In teamwork, the last."""
        exchange, agent = self._turns.exchange, self._agent(name)
        since = exchange.turn if exchange else 0
        calls = [call for call in self._foreground(since) if agent in (None, call.agent)]
        last = {call.agent: call for call in calls}
        if (
            agent
            and self._target.session.answers_as_one
            and not all(c.agent for c in self._foreground(since))
        ):
            raise self._target.unknown_agent()
        return [(call, call is not last[call.agent]) for call in (calls if exchange else calls[-1:])]

    def _foreground(self, since_turn: int = 0) -> list[ModelCall]:
        calls = self._timeline.select(ModelCall)
        return [call for call in calls if call.turn >= since_turn and not call.background]

    def _agent(self, name: str | None) -> str | None:
        """None for any agent."""
        agent = self._cast.agent(name) if name else None
        return None if agent == ASSISTANT and self._target.session.answers_as_one else agent

    def _stage(self, stage: str | None) -> str | None:
        """A stage may be named in the plural. The stand-in refuses one that its script does not have."""
        singular = stage and stage.removesuffix("s")
        return singular if stage not in self._calls.stages and singular in self._calls.stages else stage


def _step(does: str, name: str | None = None, stage: str | None = None) -> str:
    return " ".join(filter(None, ("the model", does, name and f"for {name}", stage and f"during {stage}")))


def _as_passage(call: ModelCall) -> Passage:
    parts = (text for entry in call.prompt for text in (entry.text, *map(_as_text, entry.tool_calls)))
    text = TextOfTurn.of(call.turn, "\n\n".join(parts))
    return Passage(f"{call.agent}'s prompt" if call.agent else "The prompt", text)


def _as_text(call: ToolCall) -> str:
    """Without JSON's escapes, so that a text is found as it was written."""
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    return call.name + " " + re.sub(r"\\(?:u\w{4}|.)", lambda escape: json.loads(f'"{escape[0]}"'), arguments)
