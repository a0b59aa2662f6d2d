"""Feature files as written: forgiving about how a file was saved, strict about what it says.

A file passes through `parsing` (its sections) and `outlines` (one case for each scenario, and for each
row that `examples` reads).
"""
