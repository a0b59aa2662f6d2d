"""The faults that a run can be given: the stand-in's on any target, and the practice hub's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from hubspec.errors import BadInput
from hubspec.standin.faults import FAULTS
from hubspec.text.wording import suggest


@dataclass(frozen=True)
class Fault:
    name: str
    kind: Literal["model", "hub"]
    description: str
    silence: bool = False
    """It makes the reply empty or missing. Nearly any check notices that, so catching it proves little."""

    @property
    def settings(self) -> dict[str, str]:
        """What a profile needs, by dotted key."""
        return {"model.fault" if self.kind == "model" else "target.env.PRACTICE_HUB_FAULT": self.name}


def choose(names: Sequence[str], hub_faults: Mapping[str, str]) -> list[Fault]:
    """Those of the given names, or else all. `hub_faults` has the practice hub's, with their descriptions."""
    known = {
        **{name: Fault(name, "model", each.description, each.silence) for name, each in FAULTS.items()},
        **{name: Fault(name, "hub", description) for name, description in hub_faults.items()},
    }
    for name in names:
        if name not in known:
            raise BadInput(f'There is no fault "{name}". {suggest(name, known)}')
    return [fault for name, fault in known.items() if name in names or not names]
