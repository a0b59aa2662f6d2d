"""The stand-in's life: check its settings, listen, serve one scenario after another, stop."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hubspec.conversation import Timeline
from hubspec.conversation.pulse import Pulse, wait_for
from hubspec.errors import BadInput
from hubspec.profiles import ModelSettings, Project, Timeouts
from hubspec.standin.answering import Answering
from hubspec.standin.cassettes import CassetteStore, Player, Recorder
from hubspec.standin.faults import FAULTS
from hubspec.standin.real_model import check_ollama
from hubspec.standin.scenario_calls import CallRouter, ScenarioCalls
from hubspec.standin.scripts import Script, load_script
from hubspec.standin.witness import Witness
from hubspec.text.wording import suggest

if TYPE_CHECKING:
    from hubspec.standin.server import Server


class StandIn:
    def __init__(self, settings: ModelSettings, project: Project, profile_name: str) -> None:
        self._settings = settings
        self._script = check_model(settings, project, profile_name)
        self._store = CassetteStore.of(settings, project, profile_name)
        self._router = CallRouter()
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

    @property
    def was_called(self) -> bool:
        """For any scenario. Nothing else shows that the target uses it."""
        return self._router.last_call is not None

    def start(self) -> None:
        """Raises Broken if the Ollama that is to answer is not ready."""
        # Imported here, so that a run without a stand-in loads no web server.
        from hubspec.standin.routes import application
        from hubspec.standin.server import Server

        if self._settings.mode in ("live", "record") and self._settings.kind == "ollama":
            check_ollama(self._settings)
        answering = Answering(self._settings, self._script, self._router)
        models = dict.fromkeys(filter(None, ("stand-in", self._settings.model, *self._script.models)))
        self._server = Server(application(answering, list(models)), self._settings.port)

    def stop(self) -> None:
        """Drop every connection at once. The recording of an unfinished scenario is not saved."""
        self._router.end_all()
        if self._server is not None:
            self._server.stop()
            self._server = None

    def drain(self, said: Sequence[str], timeouts: Timeouts) -> None:
        """Let the late calls of a scenario that has ended pass, and disown any that come later still."""
        self._router.abandoned.append(said)
        since = time.monotonic()

        def is_quiet() -> bool:
            return time.monotonic() - max(since, self._router.last_call or 0) >= timeouts.quiet

        wait_for(is_quiet, timeouts.reply, Pulse(poll=0.02))

    def begin(
        self,
        key: str,
        *,
        on_activity: Callable[[], None] = lambda: None,
        witness: Witness | None = None,
        timeline: Timeline | None = None,
    ) -> ScenarioCalls:
        """For one attempt at a scenario."""
        mode = self._settings.mode
        scenario = ScenarioCalls(
            key,
            self.stages,
            on_activity,
            witness=witness,
            timeline=timeline,
            background=[stage.name for stage in self._script.stages if stage.background],
            player=Player(self._store, key, self._script) if mode == "replay" else None,
            recorder=Recorder(self._store, self._settings, self._script) if mode == "record" else None,
        )
        self._router.add(scenario)
        return scenario


def check_model(settings: ModelSettings, project: Project, profile_name: str) -> Script:
    """Raise BadInput unless a stand-in can work with these settings. Gives its script."""
    if settings.fault is not None and settings.fault not in FAULTS:
        raise BadInput(f'There is no model fault "{settings.fault}". {suggest(settings.fault, FAULTS)}')
    if settings.mode in ("live", "record") and settings.url is None:
        raise BadInput(
            f'The profile "{profile_name}" has model.mode "{settings.mode}", which needs "model.url": '
            "the address of the real model."
        )
    if settings.mode == "record" and settings.fault is not None:
        raise BadInput('"model.fault" cannot be used while recording, since it would spoil the cassettes.')
    store = CassetteStore.of(settings, project, profile_name)
    if settings.mode == "record":
        store.check_writable()
    if settings.mode == "replay":
        store.check_readable()
    return load_script(settings.script, project)
