"""Conversations that have already happened, as transcripts: from a log, or from the folder of a run.

sources    `entries` lists the conversations, and `load` reads one
items      finds the items of a JSON file of any size
messages   reads an item's messages, in OpenAI's or Anthropic's form
replay     puts them on a timeline, and says what the log shows
"""

from hubspec.recordings.sources import Entry, entries, load

__all__ = ["Entry", "entries", "load"]
