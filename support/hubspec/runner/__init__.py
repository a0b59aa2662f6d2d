"""The behave runner, and the only part of hubspec that touches behave's insides.

entry, subfolder   `Runner`, which behave starts, and `take_over`, for when it starts its own
setup, loading/    hooks, steps, profile and feature files, checked before anything runs
session            one run, from loading to its exit code
units, shards      what gets a verdict, and which of those this run takes, in what order
schedule           which attempt starts next, and when a verdict is in
known              failures that are expected
executors/         where attempts run: in this process, in forked workers, or on Dask
worker/            how one attempt runs: hooks, steps, capture, clean-up
formatters         verdicts, replayed to behave's formatters
"""

from hubspec.runner.entry import Runner
from hubspec.runner.subfolder import take_over

__all__ = ["Runner", "take_over"]
