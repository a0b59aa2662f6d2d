"""Write a file so that readers see the old one or the new one, never a part of either."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from hubspec.processes.files import put_in_place


def save_whole(path: Path, data: bytes, *, last_look: Callable[[], None] = lambda: None) -> None:
    """`last_look` runs once the data is on disk, just before the swap, and may raise to prevent it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        last_look()
        if path.exists():
            shutil.copymode(path, draft)
        put_in_place(draft, path)
