"""The runner that behave starts.

entry              `Runner`, and `take_over` for when behave starts its own
setup, loading/    hooks, steps, profile and feature files, checked before anything runs
session            one run, from loading to its exit code
plan, shards       which scenarios this run takes, and in what order
schedule           which attempt starts next, and when a verdict is in
verdicts           the results of the run
known_failures     the failures that are expected, and whether one happened as expected
executors/         where attempts run: in this process, in worker processes, or on Dask
worker, behave/    how attempts run: hooks, steps, capture, clean-up
"""

from hubspec.runner.entry import Runner, take_over

__all__ = ["Runner", "take_over"]
