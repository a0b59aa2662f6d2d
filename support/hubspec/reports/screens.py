"""Where the console's lines go: a log, or a terminal with a progress bar."""

import contextlib
from typing import NamedTuple, Protocol, TextIO

from hubspec.reports.prose import visible
from hubspec.secrets import mask


class Line(NamedTuple):
    text: str
    lead: str = ""
    """Comes before the text, and takes the style."""
    style: str = ""


class Screen(Protocol):
    def show(self, lines: list[Line]) -> None: ...

    def advance(self) -> None:
        """One more scenario is over."""

    def stop(self) -> None:
        """No more scenarios will come, though lines may."""


class Log:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def show(self, lines: list[Line]) -> None:
        text = "".join(f"{line.lead}{line.text}\n" for line in lines)
        with contextlib.suppress(OSError):  # `behave | head` must not cost us the other reports
            self._stream.write(_printable(text, self._stream))
            self._stream.flush()

    def advance(self) -> None:
        pass

    def stop(self) -> None:
        pass


class Terminal:
    def __init__(self, stream: TextIO, planned: int) -> None:
        from rich import console, progress

        self._stream = stream
        self._progress = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("scenarios,"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=console.Console(file=stream, soft_wrap=True),
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=3600,  # a scenario on a real model can outlast the usual half minute
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("", total=planned)
        self._progress.advance(self._task, 0)  # a first sample, so that one result gives an estimate
        self._progress.start()

    def show(self, lines: list[Line]) -> None:
        from rich.text import Text

        styled = (
            Text.assemble((_printable(lead, self._stream), style), _printable(text, self._stream))
            for text, lead, style in lines
        )
        with contextlib.suppress(OSError):
            self._progress.console.print(Text("\n").join(styled))

    def advance(self) -> None:
        self._progress.advance(self._task)

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self._progress.stop()


def _printable(text: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return visible(mask(text)).encode(encoding, "backslashreplace").decode(encoding)
