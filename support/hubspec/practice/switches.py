"""What the environment can change. The NEURAL_JUNKIE_ names are the real hub's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Switches:
    debug: bool
    rate_limited: bool
    relaxed: bool
    hub_token: str
    api_key: str
    model_timeout: float
    classifies: bool

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        return cls(
            debug=environment.get("NEURAL_JUNKIE_DEBUG") == "1",
            rate_limited=environment.get("NEURAL_JUNKIE_RATE_LIMIT") != "0",
            relaxed=environment.get("NEURAL_JUNKIE_RELAXED_LOCAL") == "1",
            hub_token=environment.get("NEURAL_JUNKIE_HUB_TOKEN", ""),
            api_key=environment.get("NEURAL_JUNKIE_API_KEY", ""),
            model_timeout=_seconds(environment, "PRACTICE_HUB_MODEL_TIMEOUT", default=120),
            classifies=environment.get("PRACTICE_HUB_CLASSIFIER") == "1",
        )


def _seconds(environment: Mapping[str, str], name: str, *, default: float) -> float:
    text = environment.get(name) or str(default)
    try:
        seconds = float(text.removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ValueError(f"{name} must be a number of seconds above zero, such as 30, but is {text!r}.")
    return seconds
