"""Who passes the conversation to whom, and who has a part in a turn."""

from collections.abc import Sequence
from dataclasses import replace

from hubspec.checks import Check, Worded
from hubspec.conversation import ASSISTANT, Handover, Message, ModelCall, Sight, ToolCall
from hubspec.scene.chat.acts import Act, Acts, Tense
from hubspec.text.wording import join, shorten


class Handovers(Acts):
    def handover(self, name: str, to: str | None, tense: Tense) -> Check:
        giver, receiver = self._cast.member(name), to and self._cast.member(to)

        def fitting(handovers: Sequence[Handover]) -> list[Handover]:
            return [each for each in handovers if self._target.is_by(receiver, each.to)]

        def no(_: object) -> str:
            others = (f"{each.agent or 'an agent'} handed over to {each.to}" for each in read())
            instead = join(dict.fromkeys(others)) or "nobody did"
            return f"{name} did not hand over{f' to {to}' if to else ''}: {instead}"

        def read() -> list[Handover]:
            return self._events(Handover, tense)

        def with_unknown() -> list[Handover]:
            """An agent who cannot be named may have been handed the turn, by nobody knows whom."""
            return [*read(), *(Handover("", receiver or ASSISTANT) for _ in self._unnamed(tense))]

        matcher = Worded(
            fitting, lambda found: f"{name} handed over to {fitting(found)[0].to}", no, lasting=True
        )
        return self._check(tense, with_unknown, matcher, {Sight.HANDOVERS}, giver)

    def involvement(self, name: str) -> Check:
        """Since my last action, it has said something, called something or been handed the turn."""
        agent = self._cast.member(name)

        def read() -> list[Act]:
            acts = self._acts(Tense.PRESENT)
            received = [replace(each, agent=each.to) for each in acts if isinstance(each, Handover)]
            asking = [Handover(each.agent, "") for each in self._model_calls(Tense.PRESENT)]
            return [*acts, *received, *asking]

        matcher = Worded(
            bool,
            f"{name} is involved",
            f"{name} is not involved",
            lasting=True,
            details=lambda acts: list(dict.fromkeys(map(_part, acts))),
        )
        return self._check(Tense.PRESENT, read, matcher, {Sight.AGENTS, Sight.HANDOVERS}, agent)

    def _model_calls(self, tense: Tense) -> list[ModelCall]:
        turns = self._turns_of(tense)
        return [
            each for each in self._timeline.select(ModelCall) if each.turn in turns and not each.background
        ]

    def _unnamed(self, tense: Tense) -> list[ModelCall]:
        """Where the driver shows hand-overs itself, the stand-in's doubts do not matter."""
        return (
            []
            if self._target.shows(Sight.HANDOVERS)
            else [c for c in self._model_calls(tense) if not c.agent]
        )


def _part(act: Act) -> str:
    if isinstance(act, Message):
        return f'It said "{shorten(act.text, 100)}"'
    if isinstance(act, ToolCall):
        return f'It asked for the tool "{act.name}"'
    if isinstance(act, Handover):
        return "It asked its model" if not act.to else "It had a part in a hand-over"
    return "It asked for my approval"
