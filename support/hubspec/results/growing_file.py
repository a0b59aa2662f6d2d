"""A JSON or XML file that is valid after every entry, without being rewritten each time."""

import os
from pathlib import Path

from hubspec.processes.files import put_in_place


class GrowingFile:
    """A head, entries and a tail. Each entry overwrites the tail and puts it back, in one write."""

    def __init__(self, path: Path, head: bytes, tail: bytes) -> None:
        self._path = path
        self._tail = tail
        self._start = self._end = len(head)
        _replace(path, head + tail)
        # Unbuffered, so that a killed run loses nothing and a forked worker has nothing to flush.
        self._file = path.open("r+b", buffering=0)

    @property
    def is_empty(self) -> bool:
        return self._end == self._start

    def append(self, entry: bytes) -> None:
        # Spaces after the tail do no harm. They claim the room first, so a full disk cuts no entry in half.
        self._write_at(self._end + len(self._tail), b" " * len(entry))
        self._write_at(self._end, entry + self._tail)
        self._end += len(entry)

    def update_head(self, head: bytes) -> None:
        """Replace the head with one of the same length."""
        self._write_at(0, head)

    def close(self, head: bytes, tail: bytes | None = None) -> None:
        """Close the file, with a new head and perhaps a new tail, of any length."""
        with self._file:
            self._file.seek(self._start)
            entries = memoryview(self._file.readall())[: self._end - self._start]  # tens of MB, so no copies
        _replace(self._path, head, entries, tail or self._tail)

    def _write_at(self, position: int, data: bytes) -> None:
        self._file.seek(position)
        while data:
            data = data[self._file.write(data) :]


def _replace(path: Path, *parts: bytes | memoryview) -> None:
    """All of it or, if the disk is full, nothing."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.writelines(parts)
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)
