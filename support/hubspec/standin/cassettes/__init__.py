"""Cassettes: what a real model answered in one scenario, kept as JSON and played back without it.

A `CassetteStore` is a folder of them. A `Recorder` makes one, and a `Player` answers from one.
"""

from hubspec.standin.cassettes.player import Player
from hubspec.standin.cassettes.recorder import Recorder
from hubspec.standin.cassettes.store import CassetteStore

__all__ = ["CassetteStore", "Player", "Recorder"]
