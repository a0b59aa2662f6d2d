"""Text streams that let no secret through."""

from collections.abc import Callable, Iterable
from typing import Any, TextIO, cast

from hubspec.text.secrets import mask


class _Masked:
    def __init__(self, stream: TextIO, write: Callable[[str], object]) -> None:
        self._stream = stream
        self._write = write

    def write(self, text: str) -> int:
        self._write(mask(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def masked(stream: TextIO, *, write: Callable[[str], object] | None = None) -> TextIO:
    """`stream` without secrets. With `write`, the text goes there instead."""
    return cast(TextIO, _Masked(stream, write or stream.write))
