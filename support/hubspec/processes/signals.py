"""The requests to stop: Ctrl-C, SIGTERM, a terminal that closes, and Windows' Ctrl-Break."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Signal = signal.Signals
CTRL_C = signal.SIGINT

if sys.platform == "win32":
    from hubspec.processes import windows

    KILL = windows.KILL
    HANG_UP = signal.SIGBREAK
else:
    KILL = signal.SIGKILL
    HANG_UP = signal.SIGHUP


def _stop_signals() -> list[Signal]:
    """Under `nohup`, SIGHUP stays ignored."""
    return [CTRL_C, signal.SIGTERM, *([] if signal.getsignal(HANG_UP) is signal.SIG_IGN else [HANG_UP])]


@contextmanager
def on_stop(handle: Callable[[Signal], object]) -> Iterator[None]:
    """Inside, the main thread calls `handle` for each request to stop."""
    before = {each: signal.signal(each, lambda number, _: handle(Signal(number))) for each in _stop_signals()}
    if sys.platform == "win32":
        windows.watch_requests()
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def stop_as_on_ctrl_c() -> None:
    """From now on every request to stop raises KeyboardInterrupt, so that `finally` blocks run."""
    for number in (signal.SIGTERM, HANG_UP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def ignore_ctrl_c() -> None:
    signal.signal(CTRL_C, signal.SIG_IGN)


def hold_back(*, held: bool) -> None:
    """While held, requests wait, also in a process that is started meanwhile. On Windows they do anyway."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, _stop_signals())


def stop_main_thread() -> None:
    """A request to stop, from another thread of this process. It also ends a sleep."""
    if sys.platform == "win32":
        signal.raise_signal(CTRL_C)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def describe_end(exit_code: int) -> str:
    """Such as "ended with exit code 3"."""
    if exit_code >= 0:
        return f"ended with exit code {exit_code}"
    return f"was killed ({signal.strsignal(-exit_code)}, signal {-exit_code})"
