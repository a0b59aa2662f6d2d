"""Decide one call's answer: the scenario's queue first, then the script, the cassette or the real model."""

import asyncio
import json
import time
from dataclasses import replace

from hubspec.conversation import ToolCall
from hubspec.conversation.handover_tools import transfer_to
from hubspec.errors import Broken, HubspecError
from hubspec.profiles import ModelSettings
from hubspec.protocols.forms import ModelAnswer, Prompt
from hubspec.secrets import mask
from hubspec.standin.faults import FAULTS
from hubspec.standin.real_model import Relay
from hubspec.standin.scenario_calls import Call, CallRouter, ScenarioCalls
from hubspec.standin.scripts import Question, Script, ScriptedCall, templates
from hubspec.text.wording import quoted, shorten

# Not a 5xx, which clients retry: the retry would arrive during the next scenario.
_SCENARIO_OVER = ModelAnswer("the scenario that made this call has ended", status=410)

_GRACE = 2
"""Seconds. A team talks on after a scenario's last step, so a recording may end just before its next call.

In a replay that call may come before the scenario ends. It breaks the scenario only if that is still running
after this long.
"""


class Answering:
    def __init__(self, settings: ModelSettings, script: Script, router: CallRouter) -> None:
        self._script, self._script_name, self._router = script, settings.script, router
        self._delay, self._one_at_a_time = settings.delay, asyncio.Lock()
        self._fault = FAULTS[settings.fault] if settings.fault else None
        self._relay = Relay(settings) if settings.mode in ("live", "record") else None

    async def answer(self, prompt: Prompt) -> ModelAnswer:
        """The answer, when it is due. Cancel this if the target hangs up."""
        # A call that belongs to no scenario gets a `ScenarioCalls` of its own, which nobody reads.
        self._router.last_call = time.monotonic()
        last = prompt.entries[prompt.asked].text if prompt.asked >= 0 else ""
        scenario = self._router.owner(prompt.text, last) or ScenarioCalls("", (), lambda: None)
        work = asyncio.ensure_future(self._answer_for(scenario, prompt))
        # Shielded, or else cancelling this wait would cancel the scenario's own future.
        ended = asyncio.shield(asyncio.wrap_future(scenario.ended))
        try:
            await asyncio.wait((work, ended), return_when=asyncio.FIRST_COMPLETED)
            return work.result() if work.done() else _SCENARIO_OVER
        finally:
            work.cancel()
            ended.cancel()

    def miss(self, route: str, body: str) -> None:
        """The target asked for a route that the stand-in does not have."""
        if scenario := self._router.owner(body, body):
            scenario.miss(route)

    async def _answer_for(self, scenario: ScenarioCalls, prompt: Prompt) -> ModelAnswer:
        call, sent = None, None
        try:
            reading = ScriptedCall(self._script, prompt, scenario.witness.asker(prompt))
            call = scenario.open(reading.question)
            answer = scenario.queued(reading.question) or await self._from_source(scenario, call, reading)
            answer = _with_transfer(answer, reading.question)
            if answer.hangs:
                call.hangs = True
                scenario.close(call, None)
                await asyncio.Event().wait()
            if self._delay and not call.relayed:
                async with self._one_at_a_time:
                    await asyncio.sleep(self._delay)
            if answer.delay:
                await asyncio.sleep(answer.delay)
            sent = self._fault.inject(answer, reading.question) if self._fault else answer
            if not (call.relayed or scenario.player):
                sent = _as_forced(sent, prompt)
            sent = sent.with_ids()
        except Exception as error:
            problem = error if isinstance(error, HubspecError) else Broken(f"The stand-in failed: {error!r}.")
            scenario.report(problem)
            sent = ModelAnswer(mask(problem.message), status=500)
        finally:
            if call is not None:
                scenario.close(call, sent)
        return sent

    async def _from_source(self, scenario: ScenarioCalls, call: Call, reading: ScriptedCall) -> ModelAnswer:
        question = reading.question
        if self._relay is not None:
            call.relayed = True
            return await self._relay.ask(question.prompt)
        if scenario.player is not None:
            try:
                return scenario.player.play(reading, scenario.markers)
            except Broken:
                if not question.background:
                    if reading.stage.replay == "any-speaker" and not scenario.player.left_over():
                        await asyncio.sleep(_GRACE)
                    raise
                # A background call may come at any time or not at all, so the recording may lack it.
                return reading.answer() or ModelAnswer("this background call was not recorded", status=404)
        if answer := reading.answer():
            return answer
        raise self._no_rule(question)

    def _no_rule(self, question: Question) -> Broken:
        entries = question.prompt.entries
        shown = entries if len(entries) <= 4 else (entries[0], *entries[-3:])
        return Broken(
            f'No rule of the script "{self._script_name}" matches {question}. Its prompt:',
            details=[f"{entry.role}: {shorten(entry.text, 600)}" for entry in shown],
            cure='Add a rule to the script, or a step such as: Given the model answers "..."',
        )


def _with_transfer(answer: ModelAnswer, question: Question) -> ModelAnswer:
    if not answer.hands_over_to:
        return answer
    if (call := transfer_to(answer.hands_over_to, question.prompt.tools)) is None:
        raise Broken(
            f"The model is to hand over to {answer.hands_over_to}, but {question} has no function for that.",
            details=[f"It offers {quoted(question.prompt.tools) or 'no tools'}."],
            cure='Name the function in a step such as: Given the model calls the tool "ask_billing"',
        )
    return replace(answer, tool_calls=(*answer.tool_calls, call), hands_over_to="")


def _as_forced(answer: ModelAnswer, prompt: Prompt) -> ModelAnswer:
    """Where the request forces a tool, words are fitted into that tool's arguments."""
    if prompt.must_call is None or answer.tool_calls or answer.is_error or not answer.text:
        return answer
    arguments = json.loads(templates.as_json(answer.text, prompt.must_call.get("parameters") or {}))
    return replace(answer, text="", tool_calls=(ToolCall(str(prompt.must_call.get("name")), arguments),))
