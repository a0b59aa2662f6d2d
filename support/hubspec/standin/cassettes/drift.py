"""Compare a prompt with the recorded one: take out what differs on every run, and report what is left."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from hubspec.protocols.forms import Prompt
from hubspec.secrets import mask
from hubspec.standin.cassettes.store import PromptLines, Recording
from hubspec.standin.scripts import patterns
from hubspec.text.wording import count, shorten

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

_ROLES = {"developer": "system", "function": "tool"}
"""Older cassettes have a role as the target wrote it."""

_SHOWN = 3
"""How many removed lines are shown, and how many added ones."""


def normalise(text: str, markers: Sequence[str], ignore: Iterable[str]) -> list[str]:
    """The lines of `text`, with placeholders for ids, times, temporary paths and the scenario's own names."""
    text = mask(text)
    for pattern in ignore:
        text = patterns.substitute(pattern, "<ignored>", text)
    # An id becomes <id> below, so that it reads the same before and after the scenario claims it as a marker.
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


class Drift:
    """`nameless` takes the agents' names out of some lines."""

    def __init__(self, recorded: Sequence[Recording], nameless: Callable[[Iterable[str]], list[str]]) -> None:
        self._nameless = nameless
        self._anywhere = {
            line
            for each in recorded
            for line in nameless([*prompt_lines(each.prompt, each.tools), *(each.reply or ())])
        }
        self._reported: set[str] = set()

    def new_differences(
        self, recording: Recording, prompt: list[str], *, reordered: bool, same_agent: bool
    ) -> list[str]:
        """A short diff of the lines that were removed or added, without those already reported.

        Where a team may have spoken in another order, every history differs. There a line counts as added
        only if the cassette has it nowhere, and as removed only if it was in the same agent's instructions.
        """
        if reordered:
            now = self._nameless(prompt)
            instructions = [entry for entry in recording.prompt if entry.role == "system" and same_agent]
            removed = [line for line in self._nameless(prompt_lines(instructions, ())) if line not in now]
            added = [line for line in now if line not in self._anywhere]
        else:
            before, after = Counter(prompt_lines(recording.prompt, recording.tools)), Counter(prompt)
            removed, added = list(before - after), list(after - before)
        return [*self._show("-", removed), *self._show("+", added)]

    def _show(self, sign: str, lines: list[str]) -> list[str]:
        signed = (f"  {sign} {shorten(line)}" for line in lines if line.strip())
        new = [line for line in signed if line not in self._reported]
        self._reported.update(new)
        more = [f"  {sign} and {count(len(new) - _SHOWN, 'more line')}"] if len(new) > _SHOWN else []
        return new[:_SHOWN] + more


def prompt_lines(entries: Iterable[PromptLines], tools: Iterable[str]) -> list[str]:
    said = (line for entry in entries for line in (f"[{_ROLES.get(entry.role, entry.role)}]", *entry.lines))
    return [*said, *(f"[tool on offer] {tool}" for tool in sorted(tools))]
