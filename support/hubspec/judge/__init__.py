"""Models that hubspec itself calls: the judge, how to measure it, and the simulated user."""
