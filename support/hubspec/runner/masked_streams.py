"""Text streams that let no secret through."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, cast

from hubspec.processes.files import NOBODY_READS
from hubspec.secrets import mask


class _Masked:
    def __init__(self, stream: TextIO, write: Callable[[str], object]) -> None:
        self._stream = stream
        self._write = write

    def write(self, text: str) -> int:
        with self._unless_unread():
            self._write(mask(text))
        return len(text)

    def flush(self) -> None:
        with self._unless_unread():
            self._stream.flush()

    @contextmanager
    def _unless_unread(self) -> Iterator[None]:
        """`behave | head`, or a terminal that has closed, must cost neither the reports nor the exit code."""
        try:
            yield
        except OSError as error:
            if error.errno not in NOBODY_READS:
                raise
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def masked(stream: TextIO, *, write: Callable[[str], object] | None = None) -> TextIO:
    """`stream` without secrets. With `write`, the text goes there instead."""
    return cast(TextIO, _Masked(stream, write or stream.write))
