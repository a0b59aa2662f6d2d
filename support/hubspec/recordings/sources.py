"""Where recorded conversations are: in a file, or in the folder of a run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hubspec.conversation import Conventions, Transcript
from hubspec.errors import BadInput, HubspecError, Unreadable
from hubspec.recordings.items import Item, items_in
from hubspec.recordings.messages import read_log
from hubspec.recordings.replay import Shown, replay
from hubspec.results.record import raw_transcript, read_run, run_folder, transcripts_in


@dataclass(frozen=True, slots=True)
class Entry:
    """One conversation, and how to find it again."""

    name: str
    """Its id, or else its place. Unique in its file."""
    source: str
    """Such as "last-week.jsonl line 12"."""
    path: Path
    item: Item | int
    """In a run's file of transcripts, the index of the attempt."""
    shown: Shown = field(default_factory=Shown, compare=False, repr=False)
    """The entries of a file share one."""


def entries(path: Path) -> list[Entry]:
    """Also those that cannot be read: `load` says why."""
    found: dict[str, Entry] = {}
    path = run_folder(path)
    for entry, place in _in_run(path) if path.is_dir() else _in_file(path):
        name = entry.name
        while name in found:
            name = f"{name} ({place})"
        found[name] = entry if name == entry.name else replace(entry, name=name)
    if not found:
        raise BadInput(f"{path} holds no conversation.")
    return list(found.values())


def load(entry: Entry, conventions: Conventions) -> Transcript:
    try:
        if isinstance(entry.item, int):
            return _attempt(entry.path, entry.item)
        return replay(read_log(entry.item.value(entry.path)), entry.shown, conventions)
    except HubspecError as error:
        raise Unreadable(f"Cannot read {entry.source}. {error.message}") from None


def _in_file(path: Path) -> Iterator[tuple[Entry, str]]:
    shown, absolute = Shown(), path.absolute()
    for item, value in items_in(path):
        with suppress(Unreadable):
            shown.add(read_log(value))
        given = value.get("id") if isinstance(value, dict) else None
        name = " ".join(str(given).split()) if isinstance(given, str | int) else ""
        name = name.encode(errors="replace").decode()
        yield Entry(name or item.place, f"{path.name} {item.place}", absolute, item, shown), item.place


def _in_run(folder: Path) -> Iterator[tuple[Entry, str]]:
    real = folder.resolve()  # reports/latest is about to lead to the run that asks
    for result in read_run(folder).scenarios:
        if not result.transcript:
            continue
        path, scenario = real / raw_transcript(result.transcript), result.scenario
        empty = set[int]()
        with suppress(BadInput):  # `load` says what is wrong with the file
            empty = {index for index, each in enumerate(transcripts_in(path)) if not each.events}
        for index, attempt in enumerate(result.attempts):
            if index in empty:
                continue
            which = attempt.label or f"trial {index + 1}"
            name = scenario.title if len(result.attempts) == 1 else f"{scenario.title}, {which}"
            yield Entry(name, f"{real.name}, {scenario.location}", path, index), scenario.location


def _attempt(path: Path, index: int) -> Transcript:
    if found := transcripts_in(path, slice(index, index + 1)):
        return found[0]
    raise Unreadable(f"{path} is damaged: it has no transcript for attempt {index + 1}.")
