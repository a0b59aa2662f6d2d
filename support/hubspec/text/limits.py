"""How much hubspec accepts. Each limit is far above real use, and there so that a refusal is quick."""

MIB = 1024 * 1024

FILE_BYTES = 16 * MIB
"""A feature file, profile, script, spreadsheet or delivered file."""

REPLY_BYTES = 8 * MIB
"""One HTTP response from a target or a model, streamed or not."""

TRANSCRIPT_MESSAGES = 10_000
"""Messages in one scenario."""

PATTERN_SECONDS = 2
"""One regular expression on one text."""


def in_mib(size: int) -> str:
    return f"{size // MIB} MiB"
