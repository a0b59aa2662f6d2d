"""A process that answers the studio's questions, because it must load the project's code to do so.

That code can be loaded only once in a process, and may raise, exit or hang.
"""

import contextlib
import multiprocessing
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar, cast

from hubspec.errors import BadInput, HubspecError
from hubspec.processes.signals import ignore_ctrl_c, stop_as_on_ctrl_c
from hubspec.processes.workers import Connection
from hubspec.secrets import mask

S = TypeVar("S")
T = TypeVar("T")


class Child(Generic[S]):
    def __init__(self, folder: Path, begin: Callable[[contextlib.ExitStack], S]) -> None:
        """In the child, `begin` makes what the questions are about, and leaves its clean-up on the stack."""
        self._turn = threading.Lock()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_live, args=(folder, begin, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def ask(self, question: Callable[[S], T], *, if_gone: BadInput, patience: float | None = None) -> T:
        """A child that has not answered in time is ended."""
        try:
            with self._turn:
                self._pipe.send(question)
                if not self._pipe.poll(patience):
                    raise TimeoutError
                answer = self._pipe.recv()
        except (EOFError, OSError):
            self.end(0)
            raise if_gone from None
        if isinstance(answer, HubspecError):
            raise answer
        return cast(T, answer)

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def end(self, grace: float) -> None:
        """It has that many seconds to clean up."""
        if grace:
            self._process.terminate()
            self._process.join(grace)
        self._process.kill()
        self._process.join()


def _live(folder: Path, begin: Callable[[contextlib.ExitStack], object], pipe: Connection) -> None:
    """Until it is told to end, or the studio has gone."""
    stop_as_on_ctrl_c()
    ignore_ctrl_c()
    os.chdir(folder)
    with (
        contextlib.suppress(EOFError, OSError, KeyboardInterrupt, HubspecError),
        contextlib.ExitStack() as stack,
    ):
        subject = None
        while True:
            question = pipe.recv()
            try:
                subject = subject or begin(stack)
                pipe.send(question(subject))
            except HubspecError as error:
                pipe.send(BadInput(mask(error.message), details=mask(error.details), cure=mask(error.cure)))
