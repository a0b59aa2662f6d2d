"""The answers that a scenario has lined up, and which of them the target never asked for."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from hubspec.protocols.forms import ModelAnswer
from hubspec.standin.scripts import Question


@dataclass
class LinedUp:
    answer: ModelAnswer
    step: str
    """The words of the step that lined it up."""
    is_spare: bool = False
    """The scenario means the same whether or not this is asked for."""
    repeats: bool = True
    """Whether it is given again if nothing follows. A repeated tool call would never let an agent finish."""


@dataclass
class _Queue:
    waiting: deque[LinedUp] = field(default_factory=deque)
    repeating: ModelAnswer | None = None

    def next(self) -> ModelAnswer | None:
        if not self.waiting:
            return self.repeating
        first = self.waiting.popleft()
        if first.repeats:
            self.repeating = first.answer
        self.spare_words()  # a Background may supply more of them than one scenario needs
        return first.answer

    def spare_words(self) -> None:
        for each in self.waiting:
            each.is_spare |= each.repeats and not (each.answer.is_error or each.answer.hangs)


class Queues:
    def __init__(self) -> None:
        self._queues: dict[tuple[str | None, str | None], _Queue] = defaultdict(_Queue)

    @property
    def waiting(self) -> list[LinedUp]:
        return [each for queue in self._queues.values() for each in queue.waiting]

    @property
    def for_agents(self) -> list[LinedUp]:
        """Those of `waiting` that name an agent."""
        return [each for (agent, _), queue in self._queues.items() if agent for each in queue.waiting]

    def add(self, answers: Iterable[LinedUp], agent: str | None, stage: str | None) -> None:
        self._queues[agent and agent.casefold(), stage].waiting.extend(answers)

    def clear(self, agent: str | None, stage: str | None) -> None:
        self._queues.pop((agent and agent.casefold(), stage), None)

    def next(self, question: Question) -> ModelAnswer | None:
        """From the most specific queue that has an answer. A background call must be named by its stage."""
        agent, stage = question.agent.casefold(), question.stage
        for key in ((agent, stage), (agent, None), (None, stage), (None, None)):
            if key not in self._queues or (question.background and key[1] is None):
                continue
            if answer := self._queues[key].next():
                if not question.background:
                    self._spare_alternatives(*key)
                text = re.sub(r"\{(agent|others)\}", lambda name: getattr(question, name[1]), answer.text)
                return replace(answer, text=text)
        return None

    def _spare_alternatives(self, agent: str | None, stage: str | None) -> None:
        """A Background may supply words for several agents or stages, of which a scenario meets only some."""
        for (other_agent, other_stage), queue in self._queues.items():
            if agent and other_agent not in (None, agent):
                queue.spare_words()
            if stage and other_agent in (None, agent) and other_stage not in (None, stage):
                queue.spare_words()
