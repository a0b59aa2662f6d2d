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

PATTERN_SIZE = 100_000
"""One regular expression, with its counted repeats written out."""

RENDERED_CHARACTERS = 100_000
"""A longer reply is shown in the transcript as it was written."""


def in_mib(size: int) -> str:
    return f"{size // MIB} MiB"
