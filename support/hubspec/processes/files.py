"""Locks, links, and replacing a file that is being read.

The system holds each lock and drops it with the process, so a killed run leaves nothing locked.
"""

import contextlib
import errno
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    import _winapi
    import hashlib
    import msvcrt
    import stat

    from hubspec.processes import windows
else:
    import fcntl

NOBODY_READS = (errno.EPIPE, errno.EINVAL if sys.platform == "win32" else errno.EIO)
"""The errors of writing to a pipe or a terminal that has been closed."""

_TRIES = 40
_PAUSE_SECONDS = 0.05

_locked_folders: set[int] = set()


def _drop_locks() -> None:
    """A forked worker may outlive a killed run, and must not keep its folder locked."""
    while _locked_folders:
        os.close(_locked_folders.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_drop_locks)


@contextlib.contextmanager
def only_user_of(folder: Path) -> Iterator[bool]:
    """Locks the folder. False if another process has."""
    if sys.platform == "win32":  # which cannot lock a folder
        name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()
        with windows.only_holder_of(f"hubspec-{name}") as is_ours:
            yield is_ours
    else:
        yield from _flocked(folder)


def _flocked(folder: Path) -> Iterator[bool]:
    assert sys.platform != "win32"
    _locked_folders.add(lock := os.open(folder, os.O_RDONLY))
    try:
        is_ours = True
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # some network disks have no locks
            is_ours = not isinstance(error, BlockingIOError)
        yield is_ours
    finally:
        if lock in _locked_folders:
            _locked_folders.remove(lock)
            os.close(lock)


@contextlib.contextmanager
def taking_turns_at(file: IO[bytes]) -> Iterator[None]:
    """Waits until no other process is inside this, for the same file."""
    if sys.platform == "win32":
        with windows.locked(msvcrt.get_osfhandle(file.fileno())):
            yield
    else:
        fcntl.lockf(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.lockf(file, fcntl.LOCK_UN)


def link_to_sibling(link: Path, folder: Path) -> bool:
    """Makes `link` lead to the folder beside it. False if there are no links here, or the name is taken."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":  # A symbolic link takes a right that few users have. A junction does not.
            _make_junction(link, folder)
        elif link.is_symlink() or not link.exists():
            draft = link.with_name(f".{link.name}-{os.getpid()}")
            draft.symlink_to(folder.name, target_is_directory=True)
            draft.replace(link)
    return link.resolve() == folder.resolve()


if sys.platform == "win32":

    def _make_junction(link: Path, folder: Path) -> None:
        if os.path.lexists(link):
            if not link.lstat().st_file_attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT:
                return
            link.rmdir()
        try:
            _winapi.CreateJunction(str(folder.absolute()), str(link))
        except OSError:
            link.rmdir()  # it is made as an empty folder first


def put_in_place(draft: Path, path: Path) -> None:
    """Windows refuses while anyone, such as a virus scanner, has either open. That soon passes."""
    for _ in range(_TRIES if sys.platform == "win32" else 0):
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(_PAUSE_SECONDS)
    draft.replace(path)
