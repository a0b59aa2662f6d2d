"""Threads that are used again, because starting one costs a third as much as a whole request.

ThreadPoolExecutor will not do: it joins its threads at exit, and a forgotten request may last an hour.
"""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

_Inbox = SimpleQueue[Callable[[], None]]

_idle: list[_Inbox] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def in_background(task: Callable[[], None]) -> None:
    """Starts `task` at once, however many others are running."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _Inbox()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(task)


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()
        _idle.append(inbox)
