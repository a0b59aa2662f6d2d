"""The faults: those in a recording, the stand-in's, and the practice hub's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from hubspec.conversation import Transcript
from hubspec.errors import BadInput
from hubspec.mutate.recorded import acts, replies
from hubspec.protocols.forms import ModelAnswer, Prompt
from hubspec.standin.faults import FAULTS
from hubspec.standin.scripts import Question
from hubspec.text.wording import suggest

RECORDED_FAULTS = replies.FAULTS | acts.FAULTS


@dataclass(frozen=True)
class Fault:
    name: str
    kind: Literal["recording", "model", "hub"]
    description: str
    silence: bool = False
    """It makes the reply empty or missing. Nearly any check notices that, so catching it proves little."""

    @property
    def needs_runs(self) -> bool:
        return self.kind != "recording"

    @property
    def settings(self) -> dict[str, str]:
        """What a profile needs for a run with this fault, by dotted key."""
        return {"model.fault" if self.kind == "model" else "target.env.PRACTICE_HUB_FAULT": self.name}


def choose(names: Sequence[str], hub_faults: Mapping[str, str]) -> list[Fault]:
    """Those of the given names, or else all. `hub_faults` has the practice hub's, with their descriptions."""
    known = {
        **{name: Fault(name, "recording", each.description) for name, each in RECORDED_FAULTS.items()},
        **{name: Fault(name, "model", each.description, each.silence) for name, each in FAULTS.items()},
        **{name: Fault(name, "hub", description) for name, description in hub_faults.items()},
    }
    for name in names:
        if name not in known:
            raise BadInput(f'There is no fault "{name}". {suggest(name, known)}')
    return [fault for name, fault in known.items() if name in names or not names]


def changes_an_answer(fault: Fault, recording: Transcript) -> bool:
    """Whether a fault of the model would have changed anything that the model said in this conversation."""
    team = tuple(agent for each in recording.collaborations for agent in each.team)
    for call in recording.model_calls:
        # A recording does not say in which order the script saw the team, so each may have been its last.
        participants = (*team, call.agent)
        question = Question(
            Prompt(call.model, call.prompt), call.agent, call.stage, call.background, participants
        )
        answer = ModelAnswer(call.reply or "", tool_calls=call.tool_calls)
        if FAULTS[fault.name].inject(answer, question) != answer:
            return True
    return False
