"""The hub's packs and settings. They hold for everyone, so each change is put back."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

from hubspec.errors import Broken
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.wire import Shape, parse, parse_all
from hubspec.text.wording import suggest

LEARNING_PACK = "specialist-tuning"
OPT_IN = "personal_learning_enabled"


class HubPack(Shape):
    id: str
    enabled: bool = False


class HubPreferences(Shape):
    features: dict[str, Any] = {}


class HubSwitches:
    def __init__(self, api: Api, on_new_agents: Callable[[], None]) -> None:
        self.to_put_back: dict[str, Callable[[], None]] = {}
        """Each is entered before its change is sent, which may land although the answer is lost."""
        self._api, self._on_new_agents = api, on_new_agents

    def enable_pack(self, pack: str) -> None:
        answer = self._api.get("/api/packs")
        listed = parse_all(HubPack, answer.get("packs") if isinstance(answer, dict) else answer)
        packs = {each.id: each.enabled for each in listed}
        if pack not in packs:
            raise Broken(f'The hub has no pack "{pack}". {suggest(pack, packs)}')
        if not packs[pack]:
            self.to_put_back.setdefault(f'the pack "{pack}"', partial(self._switch_pack, pack, False))
            self._switch_pack(pack, True)
            self._on_new_agents()

    def set_learning(self, *, on: bool) -> None:
        if on:
            self.enable_pack(LEARNING_PACK)
        was_on = bool(parse(HubPreferences, self._api.get("/api/settings")).features.get(OPT_IN))
        if was_on != on:
            self.to_put_back.setdefault("personal learning", partial(self._opt_in, was_on))
            self._opt_in(on)

    def _switch_pack(self, pack: str, on: bool) -> None:
        route = f"/api/packs/{quote(pack, safe='')}"
        self._api.write(f'switch the pack "{pack}"', route, {"enabled": on}, method="PUT")

    def _opt_in(self, on: bool) -> None:
        # The hub replaces all its settings with what it is sent, so the others go back as they came.
        settings = self._api.get("/api/settings")
        features = parse(HubPreferences, settings).features | {OPT_IN: on}
        body = settings | {"features": features}
        self._api.write("switch personal learning", "/api/settings", body, method="PUT")
