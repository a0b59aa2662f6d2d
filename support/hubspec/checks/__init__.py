"""Checks on text, as PyHamcrest matchers, and the subjects that they apply to. Any check fits any subject."""
