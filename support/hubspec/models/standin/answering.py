"""Decide one call's answer: the scenario's queue first, then the script, the cassette or the real model."""

import asyncio
from typing import TYPE_CHECKING

from hubspec.errors import Broken, HubspecError
from hubspec.models.exchange import Answer, Prompt, Question
from hubspec.models.faults import FAULTS
from hubspec.models.scripts import Reading, Script
from hubspec.models.standin.take import Call, Take
from hubspec.models.standin.takes import Takes
from hubspec.profiles import ModelSettings
from hubspec.text.secrets import mask
from hubspec.text.wording import shorten

if TYPE_CHECKING:
    from hubspec.models.standin.relay import Relay

# Not a 5xx, which clients retry: the retry would arrive during the next scenario.
_SCENARIO_OVER = Answer("the scenario that made this call has ended", status=410)

_GRACE = 2
"""Seconds. A team talks on after a scenario's last step, so a recording may end just before its next call.

In a replay that call may win the race. It breaks only a scenario that is still running after this long.
"""


class Answering:
    def __init__(self, settings: ModelSettings, script: Script, takes: Takes) -> None:
        self._script, self._script_name, self._takes = script, settings.script, takes
        self._fault = FAULTS[settings.fault] if settings.fault else None
        self._relay: Relay | None = None
        if settings.mode in ("live", "record"):
            from hubspec.models.standin import relay

            self._relay = relay.Relay(settings)

    async def answer(self, prompt: Prompt) -> Answer:
        """The answer, when it is due. Cancel this if the target hangs up."""
        # A call that belongs to no scenario goes to a take of its own, which nobody reads.
        take = self._takes.owner(prompt.text) or Take("", (), lambda: None)
        work = asyncio.ensure_future(self._answer_for(take, prompt))
        # Shielded, or else cancelling this wait would cancel the take's own future.
        ended = asyncio.shield(asyncio.wrap_future(take.ended))
        try:
            await asyncio.wait((work, ended), return_when=asyncio.FIRST_COMPLETED)
            return work.result() if work.done() else _SCENARIO_OVER
        finally:
            work.cancel()
            ended.cancel()

    async def _answer_for(self, take: Take, prompt: Prompt) -> Answer:
        call, sent = None, None
        try:
            reading = Reading(self._script, prompt)
            call = take.open(reading.question)
            answer = take.queued(reading.question) or await self._from_source(take, call, reading)
            if answer.hangs:
                call.hangs = True
                take.close(call, None)
                await asyncio.Event().wait()
            if answer.delay:
                await asyncio.sleep(answer.delay)
            sent = self._fault.spoil(answer, reading.question) if self._fault else answer
        except Exception as error:
            problem = error if isinstance(error, HubspecError) else Broken(f"The stand-in failed: {error!r}.")
            take.report(problem)
            sent = Answer(mask(problem.message), status=500)
        finally:
            if call is not None:
                take.close(call, sent)
        return sent

    async def _from_source(self, take: Take, call: Call, reading: Reading) -> Answer:
        question = reading.question
        if self._relay is not None:
            call.relayed = True
            return await self._relay.ask(question.prompt)
        if take.player is not None:
            try:
                return take.player.play(reading, take.markers)
            except Broken:
                if not question.background:
                    if reading.stage.replay == "any-speaker" and not take.player.left_over():
                        await asyncio.sleep(_GRACE)
                    raise
                # When housekeeping runs is a matter of timing, so a recording may well lack it.
                return reading.answer() or Answer("this background call was not recorded", status=404)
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
