"""The page's actions for connecting a bot. The page sends only text, and no key is ever sent back to it."""

import secrets
from collections.abc import Callable

from hubspec.authoring.connecting import Connection
from hubspec.authoring.detection import NeedsKey, Place
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.secrets import mask
from hubspec.studio.views import View
from hubspec.text.escaping import visible
from hubspec.text.wording import shorten


class Connecting:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._unsaved: dict[str, Connection] = {}

    @property
    def actions(self) -> list[Callable[..., object]]:
        return [self.find_bot, self.choose_reply, self.save_bot]

    def find_bot(self, pasted: str, key: str = "", message: int | None = None) -> View:
        """`needs` says what to ask the author for next. `message` is a choice of the `texts` offered."""
        try:
            connection = Connection(pasted, key, self._project)
            if texts := connection.find(message):
                return {"needs": "message", "texts": list(map(_of_place, texts))}
        except NeedsKey as error:
            return {"needs": "key", "message": mask(error.message)}
        handle = secrets.token_urlsafe(12)
        self._unsaved = {handle: connection}
        return self._view(handle)

    def choose_reply(self, connection: str, reply: int) -> View:
        self._connection(connection).choose_reply(reply)
        return self._view(connection)

    def save_bot(self, connection: str, name: str) -> View:
        profile, variables = self._connection(connection).save(name)
        self._unsaved = {}
        return {"profile": profile, "variables": variables}

    def _connection(self, handle: str) -> Connection:
        if handle not in self._unsaved:
            raise BadInput(
                "Another bot has been tried since this one.", cure="Go back, and connect it again."
            )
        return self._unsaved[handle]

    def _view(self, handle: str) -> View:
        connection = self._connection(handle)
        found = connection.found
        view = {"connection": handle, "texts": list(map(_of_place, found.places))}
        if found.is_unclear:
            return view | {"needs": "reply"}
        return view | {
            "needs": "name",
            "heard": visible(shorten(mask(connection.hear()), 600)),
            "kind": found.extends or found.kind,
            "notes": list(map(visible, mask(found.notes))),
            "name": connection.free_name(),
        }


def _of_place(place: Place) -> View:
    return {"path": visible(mask(place.path)), "text": visible(shorten(mask(place.text), 300))}
