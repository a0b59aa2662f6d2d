"""The calls of Windows that Python's library lacks. Only Windows imports this module."""

import contextlib
import ctypes
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

KILL = 9
"""Stands for the signal that Windows lacks."""

_REQUESTS = "_HUBSPEC_STOP_REQUESTS"
_POLL_SECONDS = 0.05

_CREATE_SUSPENDED = 0x4
_ERROR_ALREADY_EXISTS = 183
_EXCLUSIVE_LOCK = 0x2
_INFINITE = 0xFFFFFFFF
_JOB_ACCOUNTING, _JOB_EXTENDED_LIMITS = 1, 9
_KILL_ON_JOB_CLOSE = 0x2000
_PROCESS_SET_QUOTA_AND_TERMINATE = 0x101

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _opener in (_kernel.CreateJobObjectW, _kernel.CreateSemaphoreW, _kernel.OpenProcess):
    _opener.restype = wintypes.HANDLE


class _Handle(wintypes.HANDLE):
    """Open until it is closed, or until this process ends."""

    def __init__(self, opened: int | None) -> None:
        super().__init__(_succeeded(opened))

    def close(self) -> None:
        if self.value:
            _kernel.CloseHandle(self)
            self.value = None


def _succeeded(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _semaphore(name: str) -> _Handle:
    """Made if no process has one of that name."""
    return _Handle(_kernel.CreateSemaphoreW(None, 0, 100, name))


@contextlib.contextmanager
def only_holder_of(name: str) -> Iterator[bool]:
    """Holds the name, and says whether no other process does."""
    with contextlib.closing(_semaphore(name)):
        yield ctypes.get_last_error() != _ERROR_ALREADY_EXISTS


@contextlib.contextmanager
def locked(file: int) -> Iterator[None]:
    """Waits for a lock on a byte far beyond the file's end, where it hinders no reading or writing."""
    handle, place = wintypes.HANDLE(file), ctypes.byref(_FilePlace(offset=1 << 30))
    _succeeded(_kernel.LockFileEx(handle, _EXCLUSIVE_LOCK, 0, 1, 0, place))
    try:
        yield
    finally:
        _kernel.UnlockFileEx(handle, 0, 1, 0, place)


class _FilePlace(ctypes.Structure):
    _fields_ = (("status", ctypes.c_size_t * 2), ("offset", ctypes.c_uint64), ("event", wintypes.HANDLE))


class OwnProcess(subprocess.Popen[bytes]):
    """A process of hubspec's, which can be asked to stop as with a signal.

    Windows' own `terminate` kills, and its Ctrl-C can be sent only to a whole console. So the requests
    are counted on a semaphore, which the process watches with `watch_requests`.
    """

    def __init__(self, command: Sequence[str], *, env: Mapping[str, str], **options: Any) -> None:
        name = f"hubspec-{secrets.token_hex(16)}"
        self._requests = _semaphore(name)
        flags = subprocess.CREATE_NEW_PROCESS_GROUP  # or Ctrl-C would reach it twice
        super().__init__(command, env={**env, _REQUESTS: name}, creationflags=flags, **options)

    def send_signal(self, sig: int) -> None:
        if sig == KILL:
            self.kill()
        else:
            _kernel.ReleaseSemaphore(self._requests, 1, None)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def wait(self, timeout: float | None = None) -> int:
        """In short waits, since Ctrl-C cannot end one."""
        while timeout is None and self.poll() is None:
            time.sleep(_POLL_SECONDS)
        code = super().wait(timeout)
        self._requests.close()
        return code


def watch_requests() -> None:
    """In an `OwnProcess`, turns each request to stop into a Ctrl-C."""

    def watch(requests: _Handle) -> None:
        while _kernel.WaitForSingleObject(requests, _INFINITE) == 0:
            signal.raise_signal(signal.SIGINT)

    if name := os.environ.pop(_REQUESTS, None):
        threading.Thread(target=watch, args=(_semaphore(name),), daemon=True).start()


class _JobLimits(ctypes.Structure):
    class Basic(ctypes.Structure):
        _fields_ = (
            ("time_limits", wintypes.LARGE_INTEGER * 2),
            ("flags", wintypes.DWORD),
            ("working_set_limits", ctypes.c_size_t * 2),
            ("process_limit", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("priorities", wintypes.DWORD * 2),
        )

    _fields_ = (("basic", Basic), ("io_counters", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class _JobAccounting(ctypes.Structure):
    _fields_ = (
        ("times", wintypes.LARGE_INTEGER * 4),
        ("page_faults", wintypes.DWORD),
        ("started", wintypes.DWORD),
        ("running", wintypes.DWORD),
        ("terminated", wintypes.DWORD),
    )


class Job:
    """A program and all that it starts. Windows kills them when this process ends, however it ends."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        import psutil

        self._job = _Handle(_kernel.CreateJobObjectW(None, None))
        limits = _JobLimits(_JobLimits.Basic(flags=_KILL_ON_JOB_CLOSE))
        _succeeded(_kernel.SetInformationJobObject(self._job, _JOB_EXTENDED_LIMITS, *_place_of(limits)))
        # Suspended, so that it starts nothing before it is in the job.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        self.process = subprocess.Popen(command, creationflags=flags, **options)
        try:
            opened = _kernel.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, self.process.pid)
            with contextlib.closing(_Handle(opened)) as process:
                _succeeded(_kernel.AssignProcessToJobObject(self._job, process))
            psutil.Process(self.process.pid).resume()
        except BaseException:
            self.process.kill()
            raise

    def end(self, patience: float) -> None:
        """Kills them, and waits until they have let go of their files."""
        _kernel.TerminateJobObject(self._job, 1)
        deadline = time.monotonic() + patience
        while self._running() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        self._job.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)

    def _running(self) -> int:
        accounting = _JobAccounting()
        _kernel.QueryInformationJobObject(self._job, _JOB_ACCOUNTING, *_place_of(accounting), None)
        return int(accounting.running)


def _place_of(structure: ctypes.Structure) -> tuple[Any, int]:
    return ctypes.byref(structure), ctypes.sizeof(structure)
