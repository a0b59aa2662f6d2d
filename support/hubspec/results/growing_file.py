"""A JSON or XML file that is valid after every entry, without being rewritten each time."""

import os
from pathlib import Path


class GrowingFile:
    """A head, entries and a tail. Each entry overwrites the tail and puts it back, in one write."""

    def __init__(self, path: Path, head: bytes, tail: bytes) -> None:
        self._path = path
        self._tail = tail
        self._start = self._end = len(head)
        # Unbuffered, so that a killed run loses nothing and a forked worker has nothing to flush.
        self._file = path.open("w+b", buffering=0)
        self._write_at(0, head + tail)

    @property
    def is_empty(self) -> bool:
        return self._end == self._start

    def append(self, entry: bytes) -> None:
        self._write_at(self._end, entry + self._tail)
        self._end += len(entry)

    def update_head(self, head: bytes) -> None:
        """Replace the head with one of the same length."""
        self._write_at(0, head)

    def close(self, head: bytes | None = None) -> None:
        """Close the file. A `head`, which may have any length, replaces the one that it has."""
        with self._file:
            if head is None:
                return
            self._file.seek(self._start)
            rest = self._file.readall()
        draft = self._path.with_name(f".{self._path.name}.{os.getpid()}")
        draft.write_bytes(head + rest)
        draft.replace(self._path)

    def _write_at(self, position: int, data: bytes) -> None:
        self._file.seek(position)
        while data:
            data = data[self._file.write(data) :]
