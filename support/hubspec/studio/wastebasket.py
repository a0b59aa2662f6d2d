"""The studio destroys no text: a deleted file, or the version that lost in a conflict, is kept here."""

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.studio.features import FeatureFolder
from hubspec.studio.views import View
from hubspec.text.decoding import decode, read_bytes
from hubspec.text.saving import save_whole

_WASTEBASKET = ".wastebasket"
"""It holds TIME/NAME.txt for each text. The ending keeps behave from running it."""
_LISTED = 50


class Wastebasket:
    def __init__(self, project: Project, features: FeatureFolder) -> None:
        self._features = features
        self._basket = project.root / _WASTEBASKET

    @property
    def actions(self) -> list[Callable[..., object]]:
        return [self.delete, self.set_aside, self.wastebasket, self.put_back]

    def delete(self, name: str) -> str:
        """Its place in the wastebasket."""
        item = _new_item(name)
        self._features.give_up(name, lambda: self._make_room(item))
        return item

    def set_aside(self, name: str, text: str) -> str:
        """Keep a text that is about to be replaced. Gives its place in the wastebasket."""
        self._features.locate(name)
        item = _new_item(name)
        try:
            save_whole(self._make_room(item), text.encode(errors="replace"))
        except OSError as error:
            raise BadInput(
                f"Cannot write to {_WASTEBASKET}: {error.strerror}.", cure="Nothing was replaced."
            ) from None
        return item

    def wastebasket(self) -> list[View]:
        """The newest first."""
        entries = []
        for item in self._items()[:_LISTED]:
            with contextlib.suppress(BadInput):
                text = decode(read_bytes(self._basket / item), item)
                since = int(item.partition("/")[0]) / 1e9
                entries.append({"item": item, "name": str(_name_of(item)), "since": since, "text": text})
        return entries

    def put_back(self, item: str) -> str:
        """Its name, which has a number if another file has taken its place."""
        if item not in self._items():
            raise BadInput("This is no longer in the wastebasket.")
        was = _name_of(item)
        name = self._features.take_in(self._basket / item, str(was.parent), was.stem)
        with contextlib.suppress(OSError):
            os.removedirs((self._basket / item).parent)
        return name

    def _items(self) -> list[str]:
        items = (path.relative_to(self._basket).as_posix() for path in self._basket.glob("*/**/*.txt"))
        return sorted((item for item in items if item.partition("/")[0].isdecimal()), reverse=True)

    def _make_room(self, item: str) -> Path:
        (self._basket / item).parent.mkdir(parents=True, exist_ok=True)
        (self._basket / ".gitignore").write_text("*\n", encoding="utf-8")
        return self._basket / item


def _new_item(name: str) -> str:
    return f"{time.time_ns()}/{PurePosixPath(name)}.txt"


def _name_of(item: str) -> PurePosixPath:
    return PurePosixPath(item.partition("/")[2].removesuffix(".txt"))
