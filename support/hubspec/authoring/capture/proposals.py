"""Checks that fail on a given text. Each is tried on it, with the matcher that a run would use."""

import re
from collections.abc import Iterator, Sequence

from hubspec.checks import glossary
from hubspec.convert.draft import Draft
from hubspec.text.folding import find
from hubspec.text.wording import shorten

QUOTE_LENGTH = 70


def propose(draft: Draft, subject: str, text: str, bad: Sequence[str], *, longest: int) -> bool:
    """Add each check that `text` fails, under a comment on what was seen. False if there is none."""
    found = list(_faults(draft, text, bad, longest))
    for seen, check, values in found:
        draft.comment(f"Seen: {subject} {seen}.")
        draft.then(f"{subject} {check}", *values)
    return bool(found)


def opening(text: str) -> str:
    """The first sentence, or as many of its words as make a short quotation."""
    sentence = re.split(r"(?<=[.!?])\s|\n", text.strip())[0]
    return sentence if len(sentence) <= QUOTE_LENGTH else sentence[:QUOTE_LENGTH].rsplit(" ", 1)[0]


def _faults(
    draft: Draft, text: str, bad: Sequence[str], longest: int
) -> Iterator[tuple[str, str, list[str]]]:
    covered = []
    for entry in glossary.entries(draft.project):
        if quote := glossary.is_free_of(entry, draft.project).quote(text):
            covered.append(quote)
            yield f'has "{shorten(quote, 60)}"', f"is free of {entry}", []
    for quote in dict.fromkeys(bad):
        if quote not in covered and find(quote, text):
            yield "has this", "does not contain {}", [opening(quote) if "\n" in quote else quote]
    if len(text) > longest:
        yield f"is {len(text)} characters long", f"is at most {longest} characters long", []
