"""hubspec's phrases, in four tiers with one module a topic. Importing this package registers them all."""

from hubspec.runner.entry import refuse_stock_runner
from hubspec_steps import core, memory, neural_junkie, team

__all__ = ["core", "memory", "neural_junkie", "team"]

refuse_stock_runner()
