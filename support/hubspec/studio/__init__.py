"""The studio: a local page on which to write, check and run scenarios."""
