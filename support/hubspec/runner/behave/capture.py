"""What steps and hooks print or log during an attempt, as far as behave's options say to capture it."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from behave.log_capture import LoggingCapture

from hubspec.results import Attempt
from hubspec.secrets import mask

KEPT_CHARACTERS = 100_000


@contextmanager
def captured(config: Any, attempt: Attempt) -> Iterator[None]:
    output, streams = io.StringIO(), (sys.stdout, sys.stderr)
    log = _Log(config, output)
    if config.capture_stdout:
        sys.stdout = output
    if config.capture_stderr:
        sys.stderr = output
    if config.capture_log:
        log.inveigle()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        log.abandon()  # type: ignore[no-untyped-call]
        sys.stdout, sys.stderr = streams
        attempt.output = _shortened(mask(output.getvalue()))


class _Log(LoggingCapture):
    """behave's level, format and filter, but in order with what is printed."""

    def __init__(self, config: Any, output: io.StringIO) -> None:
        super().__init__(config)  # type: ignore[no-untyped-call]
        self._output = output

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._output.write(self.format(record) + "\n")
        except Exception:
            self.handleError(record)


def _shortened(text: str) -> str:
    excess = len(text) - KEPT_CHARACTERS
    return f"[the first {excess} characters are left out]\n{text[excess:]}" if excess > 0 else text
