"""Work in the background, on threads that are used again: starting one costs a third of a request."""

import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue

_Inbox = SimpleQueue[Callable[[], None]]
_idle: list[_Inbox] = []


def in_background(work: Callable[[], None]) -> None:
    """It starts at once, in this thread's context. Unlike in a ThreadPoolExecutor, no exit waits for it."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(partial(copy_context().run, work))


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()
        _idle.append(inbox)
