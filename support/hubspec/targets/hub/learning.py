"""The hub's learnings, and the packs and the setting that switch them on."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from hubspec.conversation import Message
from hubspec.errors import Broken, Failed, Refused, Unreadable
from hubspec.net.statuses import rejection
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.channels import HubRooms
from hubspec.targets.hub.wire import Shape, parse, parse_all
from hubspec.targets.learning import Imported, Learning, Proposal, Reach, Tuning
from hubspec.text.wording import shorten, suggest

LEARNING_PACK = "specialist-tuning"
OPT_IN = "personal_learning_enabled"

ROUTE = "/api/learnings"


class HubPack(Shape):
    id: str
    enabled: bool = False


class HubPreferences(Shape):
    features: dict[str, Any] = {}


class HubSwitches:
    """Packs and settings hold for everyone on the hub, so each change is put back.

    Switching a pack on cannot be wholly undone, so that is done only on a hub that hubspec has launched.
    """

    def __init__(self, api: Api, rooms: HubRooms, *, is_launched: bool) -> None:
        self.to_put_back: dict[str, Callable[[], None]] = {}
        """Each is entered before its change is sent, which may land although the answer is lost."""
        self._api, self._rooms, self._is_launched = api, rooms, is_launched

    def enable_pack(self, pack: str) -> None:
        answer = self._api.get("/api/packs")
        listed = parse_all(HubPack, answer.get("packs") if isinstance(answer, dict) else answer)
        packs = {each.id: each.enabled for each in listed}
        if pack not in packs:
            raise Broken(
                f'The pack "{pack}" is not installed on the hub. {suggest(pack, packs)}'.strip(),
                cure='Install it under "Domain packs" in the hub\'s app, and switch it on.',
            )
        if not (packs[pack] or self._is_launched):
            raise Broken(
                f'The pack "{pack}" is off. Switching it on makes the hub download its models and add them '
                "to its settings, which hubspec could not undo.",
                cure="Switch it on yourself, in the hub's app.",
            )
        if not packs[pack]:
            self.to_put_back.setdefault(f'the pack "{pack}"', partial(self._switch_pack, pack, False))
            self._switch_pack(pack, True)
            self._rooms.forget_who_is_online()  # a pack may bring agents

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


class HubLearning(Shape):
    id: str
    content: str


class HubSearch(Shape):
    count: int
    results: list[HubLearning] = []


class HubExport(Shape):
    entries: list[dict[str, Any]] = []


class HubImport(Shape):
    added: int
    skipped: int


class HubAction(Shape):
    type: str = ""
    agent_name: str = ""
    draft: str = ""


class HubExpert(Shape):
    ready: bool
    suggested_ollama_tag: str = ""


class HubLearnings(HubSwitches):
    """Under an API key all scenarios are one user, so this keeps to the learnings that its scenario made."""

    def __init__(self, api: Api, rooms: HubRooms, *, is_launched: bool) -> None:
        super().__init__(api, rooms, is_launched=is_launched)
        self.taught: set[str] = set()
        self._older: set[str] | None = None
        self._bundle: Any = None

    def set_learning(self, *, on: bool) -> None:
        super().set_learning(on=on)
        if on:
            self._older_ids()  # read now, so that one which the hub saves unasked counts as new

    def has_inherited_some(self) -> bool:
        """The hub takes a user without learnings for the only user who has some, if there is just one."""
        response = self._api.request("GET", ROUTE)
        with suppress(Unreadable):  # a hub without the route may answer with its web page
            return response.ok and bool(parse_all(HubLearning, response.json()))
        return False

    def save(self, text: str, category: str | None, reach: Reach) -> None:
        agent, older = self._rooms.online[reach.agent or ""], self._older_ids()
        body = {"agent_name": agent.name, "agent_type": agent.type, "content": text, **self._filters(reach)}
        self.taught.add(text.strip())
        saved = self._ask("save the learning", "POST", "", body | {"category": category or "preference"})
        if parse(HubLearning, saved).id in older:
            raise Broken(
                f'The hub had the learning "{shorten(text, 60)}" before this scenario began.',
                cure="Delete it there, or teach something else.",
            )

    def listed(self, reach: Reach) -> Sequence[Learning]:
        return self._new(
            parse_all(HubLearning, self._ask("list learnings", "GET", "", **self._filters(reach)))
        )

    def search(self, words: str, reach: Reach) -> Sequence[Learning]:
        answer = self._ask("search learnings", "GET", "/query", q=words, **self._filters(reach))
        return self._new(parse(HubSearch, answer).results)

    def forget(self, learning: Learning) -> None:
        self._ask("forget the learning", "DELETE", f"/{quote(learning.id, safe='')}")

    def export(self) -> Sequence[Learning]:
        older, bundle = self._older_ids(), self._ask("export learnings", "POST", "/export", {})
        entries = [each for each in parse(HubExport, bundle).entries if each.get("id") not in older]
        self._bundle = bundle | {"entries": entries}
        return self._new(parse_all(HubLearning, entries))

    def import_again(self) -> Imported:
        if self._bundle is None:
            raise Failed("Nothing has been exported, so there is nothing to import.")
        answer = parse(HubImport, self._ask("import learnings", "POST", "/import", self._bundle))
        return Imported(answer.added, answer.skipped)

    def proposal_in(self, message: Message) -> Proposal | None:
        action = parse(HubAction, message.metadata.get("client_action") or {})
        return Proposal(action.agent_name, action.draft) if action.type == "learning_proposal" else None

    def tuning(self, agent: str) -> Tuning:
        answer = self._api.get("/api/lora/train/expert-context", agent_id=self._rooms.online[agent].id)
        expert = parse(HubExpert, answer)
        return Tuning(expert.ready, expert.suggested_ollama_tag)

    def forget_ours(self) -> None:
        """Found by their text, since an import gives them new ids."""
        if not self.taught:
            return
        if "personal learning" in self.to_put_back:
            super().set_learning(on=True)  # the scenario may have ended with it off
        for learning in self.listed(Reach()):
            if learning.text.strip() in self.taught:
                self.forget(learning)

    def _filters(self, reach: Reach) -> dict[str, str]:
        agent = self._rooms.online[reach.agent].id if reach.agent else None
        filters = {"agent_id": agent, "scope": reach.scope, "collaboration_id": reach.collaboration}
        return {name: value for name, value in filters.items() if value}

    def _older_ids(self) -> set[str]:
        if self._older is None:
            self._older = {each.id for each in parse_all(HubLearning, self._ask("list learnings", "GET", ""))}
        return self._older

    def _new(self, learnings: Sequence[HubLearning]) -> list[Learning]:
        return [Learning(each.id, each.content) for each in learnings if each.id not in self._older_ids()]

    def _ask(self, doing: str, method: str, path: str, body: Any = None, **params: str) -> Any:
        """Here 403 is no fault of the login: it is how the hub says that learning is off."""
        response = self._api.request(method, ROUTE + path, body, **params)
        if response.status in (400, 403, 409):
            raise Refused(f"The hub refused to {doing}", reason=shorten(response.text, 300))
        if not response.ok:
            cure = 'that this release has learnings. If not, add "learning" to `lacks` in the profile'
            raise rejection(response, credentials="api_key and hub_token in the profile", address=cure)
        return response.json() if response.content else None
