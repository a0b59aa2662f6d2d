"""Take out of a prompt what differs on every run, so that two runs' prompts can be compared."""

import os
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence

from hubspec.protocols.forms import Prompt
from hubspec.secrets import mask
from hubspec.standin.cassettes.format import PromptLines
from hubspec.standin.scripts import patterns

_TEMPORARY = "|".join(
    map(re.escape, (tempfile.gettempdir(), "/tmp", "/var/tmp", "/private/var", "/var/folders"))
)
_HOME = re.escape(os.environ.get("HOME", "").rstrip("/") or "~")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?"
_DATE = rf"\d{{4}}-\d\d-\d\d(?:[T ]{_CLOCK})?|(?:[A-Z][a-z]+day, )?{_MONTH} \d{{1,2}}, \d{{4}}"
_VOLATILE = (
    (rf"(?<![\w./])(?:{_TEMPORARY})/[^\s`'\")]*", "<temporary path>"),
    (rf"(?<![\w./]){_HOME}(?=/)", "~"),
    (r"\b(?:127\.0\.0\.1|localhost):\d+", "<address>"),
    (rf"\b(?:{_UUID}|[0-9a-f]{{8,}})\b", "<id>"),
    (rf"\b(?:{_DATE}|{_CLOCK})", "<time>"),
)


def normalise(text: str, markers: Sequence[str], ignore: Iterable[str]) -> list[str]:
    """The lines of `text`, with placeholders for ids, times, temporary paths and the scenario's own names."""
    text = mask(text)
    for pattern in ignore:
        text = patterns.substitute(pattern, "<ignored>", text)
    # An id is an id whether or not the scenario has claimed it yet.
    names = (marker for marker in markers if not re.fullmatch(rf"(?:[a-z]+-)?{_UUID}|[0-9a-f]{{8}}", marker))
    text = rename(text, dict.fromkeys(names, "<name>"))
    for pattern, placeholder in _VOLATILE:
        text = re.sub(pattern, placeholder, text)
    return text.split("\n")


def normalise_prompt(
    prompt: Prompt, markers: Sequence[str], ignore: Sequence[str]
) -> tuple[PromptLines, ...]:
    return tuple(
        PromptLines(role=entry.role, lines=normalise(entry.text, markers, ignore)) for entry in prompt.entries
    )


def rename(text: str, names: Mapping[str, str]) -> str:
    """`text` with each whole name replaced, all at once so that two names can trade places."""
    if not names:
        return text
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{choices})(?!\w)", lambda found: names[found[0]], text)
