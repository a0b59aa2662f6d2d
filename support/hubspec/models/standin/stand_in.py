"""The stand-in's life: check its settings, listen, hand out takes, stop."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from hubspec.models.cassettes import Player, Recorder, Shelf
from hubspec.models.checking import check_model
from hubspec.models.standin.take import Take
from hubspec.models.standin.takes import Takes
from hubspec.profiles import ModelSettings, Project

if TYPE_CHECKING:
    from hubspec.models.standin.server import Server


class StandIn:
    def __init__(self, settings: ModelSettings, project: Project, profile_name: str) -> None:
        self._settings = settings
        self._script = check_model(settings, project, profile_name)
        self._shelf = Shelf.of(settings, project, profile_name)
        self._takes = Takes()
        self._server: Server | None = None

    @property
    def stages(self) -> list[str]:
        return self._script.stage_names

    @property
    def url(self) -> str:
        """The address for Ollama's protocol. OpenAI's is below it, at /v1."""
        if self._server is None:
            raise RuntimeError("The stand-in has an address only between start() and stop().")
        return self._server.url

    def start(self) -> None:
        """Raises Broken if the Ollama that is to answer is not ready."""
        from hubspec.models.standin.answering import Answering
        from hubspec.models.standin.routes import application
        from hubspec.models.standin.server import Server

        if self._settings.mode in ("live", "record") and self._settings.kind == "ollama":
            from hubspec.models.standin.availability import check_ollama

            check_ollama(self._settings)
        answering = Answering(self._settings, self._script, self._takes)
        models = dict.fromkeys(filter(None, ("stand-in", self._settings.model, *self._script.models)))
        self._server = Server(application(answering, list(models)), self._settings.port)

    def stop(self) -> None:
        """Drop every connection at once. An unfinished take is not saved."""
        self._takes.end_all()
        if self._server is not None:
            self._server.stop()
            self._server = None

    def begin(self, key: str, *, on_activity: Callable[[], None] = lambda: None) -> Take:
        """A take for one attempt at the scenario `key`. `on_activity` is called as calls come and go."""
        mode = self._settings.mode
        take = Take(
            key,
            self.stages,
            on_activity,
            player=Player(self._shelf, key, self._script) if mode == "replay" else None,
            recorder=Recorder(self._shelf, self._settings, self._script) if mode == "record" else None,
        )
        self._takes.add(take)
        return take
