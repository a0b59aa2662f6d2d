"""Cassettes: what a real model answered in one scenario, kept as JSON and played back without it.

A `Shelf` is a folder of them. A `Recorder` makes one, and a `Player` answers from one.
"""

from hubspec.models.cassettes.player import Player
from hubspec.models.cassettes.recorder import Recorder
from hubspec.models.cassettes.shelf import Shelf

__all__ = ["Player", "Recorder", "Shelf"]
