"""The page's actions that keep features in order: moving, folders, and the wastebasket.

The studio destroys no text. A deleted file, or the version that lost in a conflict, goes to the wastebasket.
"""

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.studio.features import FeatureFolder, title_in
from hubspec.studio.views import View
from hubspec.text.decoding import decode, read_bytes
from hubspec.text.saving import save_whole

_WASTEBASKET = ".wastebasket"
"""It holds TIME/NAME.txt for each text. The ending keeps behave from running it."""
_LISTED = 50


class Filing:
    def __init__(self, project: Project, features: FeatureFolder) -> None:
        self._features = features
        self._basket = project.root / _WASTEBASKET

    @property
    def actions(self) -> list[Callable[..., object]]:
        moving = (self.move, self.moved_to, self.add_folder, self.remove_folder)
        return [*moving, self.delete, self.set_aside, self.wastebasket, self.put_back]

    def overview(self) -> View:
        return {
            "features": self._features.names(),
            "titles": {each.name: title_in(each.text) for each in self._features.documents()},
            "folders": self._features.folders(),
        }

    def move(self, name: str, folder: str, title: str) -> str:
        return self._features.move(name, folder, title)

    def moved_to(self, version: str) -> str | None:
        """Where a file that has gone may be now: the feature that has this very content."""
        return next((each.name for each in self._features.documents() if each.version == version), None)

    def add_folder(self, parent: str, name: str) -> None:
        self._features.add_folder(parent, name.strip())

    def remove_folder(self, name: str) -> None:
        self._features.remove_folder(name)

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
