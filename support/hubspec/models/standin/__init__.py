"""The stand-in: a loopback server that a target uses as its model, and that shows what it was asked.

A `StandIn` lives as long as a worker. Each attempt at a scenario gets a `Take` from it, which holds that
attempt's queued answers and the calls that it caused. The web server is imported only by `start`.
"""

from hubspec.models.standin.stand_in import StandIn
from hubspec.models.standin.take import Take

__all__ = ["StandIn", "Take"]
