"""The stand-in: a loopback server that a target uses as its model, and that shows what it was asked.

Its answers come from what the scenario has lined up, from `scripts` or `cassettes`, or from the `real_model`.
A `StandIn` lives as long as a worker, and gives each attempt at a scenario its own `ScenarioCalls`.
"""

from hubspec.standin.scenario_calls import ScenarioCalls
from hubspec.standin.stand_in import StandIn, check_model

__all__ = ["ScenarioCalls", "StandIn", "check_model"]
