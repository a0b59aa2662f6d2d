"""The connection to a Honcho server, and one scenario's workspace there: writing, reading and deleting it."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from hubspec.conversation import Message, Role, Sight
from hubspec.errors import Broken, Refused, Unreadable
from hubspec.net.http import Http
from hubspec.profiles import Profile
from hubspec.protocols.forms import bearer
from hubspec.targets.capabilities import Room
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.honcho import configuration, queue
from hubspec.targets.honcho.api import Api, checked, given, text
from hubspec.targets.honcho.models import configured_models
from hubspec.targets.memory import Context, Member, MemoryView, Remark, SettingValue, Window
from hubspec.targets.pieces import Answer
from hubspec.targets.requests import LONGEST_REQUEST, RequestRoom
from hubspec.text.wording import count, shorten

BATCH = 100
"""The most messages, or sessions for a scope, that Honcho takes in one request."""

T = TypeVar("T")

MOST_FACTS = 100
"""In one representation. Unless asked for more, Honcho gives 25."""

SCOPE_OBSERVER = "scope.{}"


class HonchoSettings(DriverSettings):
    api_key: str = ""
    """An admin key, where auth is on: no other may create a workspace."""


class HonchoSession(Session):
    def __init__(self, api: Api, scenario: ScenarioContext) -> None:
        self._api, self._scenario = api, scenario
        self._queue = queue.Queue(api, scenario.timeouts)
        self._settings: dict[str | None, dict[str, SettingValue]] = {None: {}}
        """By session; the workspace's own are under None."""
        self._observed: dict[str, dict[str, bool]] = {}
        """For each session, its members and whether each is observed."""
        self._scopes: dict[str, list[str]] = {}
        self._rooms: dict[RequestRoom, str] = {}
        """Each with the peer who answers in it."""
        self._posted = self._reasoned_about = 0
        self._has_facts = False

    def configure(self, settings: Mapping[str, SettingValue], session: str | None) -> None:
        configuration.check(settings)
        self._queue.let_posts_arrive()
        merged = self._settings[session] | dict(settings)
        body = {"configuration": configuration.in_sections(merged)}
        self._api.write("change the settings", f"/sessions/{session}" if session else "", body, method="PUT")
        self._settings[session] = merged

    def add_peer(self, name: str) -> None:
        self._api.write("add the peer", "/peers", {"id": checked(name)})

    def open_session(self, name: str, members: Sequence[Member]) -> None:
        parts = {
            checked(each.peer): given(observe_me=each.observed, observe_others=each.observes)
            for each in members
        }
        if name in self._observed:
            self._change_members(name, parts)
        else:
            self._api.write("make the session", "/sessions", given(id=checked(name), peers=parts or None))
            self._observed[name], self._settings[name] = {}, {}
        observed = self._observed[name]
        for peer, part in parts.items():
            observed[peer] = part.get("observe_me", observed.get(peer, True))

    def open_scope(self, name: str, sessions: Sequence[str]) -> None:
        self._api.create_scope(name)
        self._scopes.setdefault(name, [])
        for batch in _batches(sessions):
            self._api.write("add to the scope", f"/scopes/{name}/sessions", {"session_ids": list(batch)})
            self._scopes[name] += batch
            self._queue.copying(name)

    def post(self, session: str, remarks: Sequence[Remark]) -> None:
        for batch in _batches(remarks):
            body = {"messages": [_as_json(remark) for remark in batch]}
            work = sum(self._is_reasoned_about(remark, session) for remark in batch)
            with self._queue.posting(work):
                self._api.write(f'post in "{session}"', f"/sessions/{session}/messages", body)
            self._reasoned_about += work
            for remark in batch:
                self._observed[session].setdefault(remark.peer, True)
                self._record(remark, session)

    def dream(self, view: MemoryView, *, card_only: bool) -> None:
        kind = "card_refresh" if card_only else "omni"
        body = given(observer=view.observer, observed=view.observed, session_id=view.session, dream_type=kind)
        self._api.write("dream", "/schedule_dream", body)
        self._queue.dreaming()

    def backlog(self) -> str | None:
        return self._queue.backlog()

    def explain_backlog(self) -> str:
        return queue.CURE

    def require_some_fact(self) -> None:
        if self._reasoned_about and not self._has_facts:
            self._has_facts = any(self._api.listed("conclusions", "id"))
            if not self._has_facts:
                raise Broken(
                    f"Honcho took in {count(self._reasoned_about, 'message')} and stored no fact at all. "
                    "That is also how it looks when its model fails.",
                    cure="See its deriver's log. If no fact is expected, also post a message that gives one.",
                )

    def recall(self, view: MemoryView, search: str | None) -> str:
        """The representation, then the facts that did not fit in it."""
        body = _narrowing(view) | ({"search_query": search} if search else {"max_conclusions": MOST_FACTS})
        with self._api.reading("a representation", f"/peers/{view.observer}/representation", body) as data:
            shown = text(data["representation"])
        if search:
            self._require_embedding(view, search)
        if search or not shown:
            return shown
        older = [
            fact
            for fact in self._api.listed("conclusions", "content", _filters(view, self._scopes))
            if fact not in shown
        ]
        return "\n".join([shown, "## Older Observations\n", *reversed(older), ""]) if older else shown

    def card(self, view: MemoryView) -> list[str]:
        with self._api.reading("a card", f"/peers/{view.observer}/card", target=view.observed) as data:
            return [text(line) for line in data["peer_card"] or []]

    def context(self, window: Window) -> Context:
        query = given(
            summary=window.summary, tokens=window.tokens, peer_target=window.about, scope=window.scope
        )
        with self._api.reading("a context", f"/sessions/{window.session}/context", **query) as data:
            parts = [
                data["summary"] and data["summary"]["content"],
                "\n".join(f"{each['peer_id']}: {each['content']}" for each in data["messages"]),
                data["peer_representation"],
                "\n".join(data["peer_card"] or []),
            ]
            return Context("\n\n".join(filter(None, parts)), data)

    def summaries(self, session: str) -> list[str]:
        with self._api.reading("the summaries of a session", f"/sessions/{session}/summaries") as data:
            return [text(each["content"]) for each in (data["long_summary"], data["short_summary"]) if each]

    def consult(self, view: MemoryView, *, reasoning: str | None, schema: Mapping[str, Any] | None) -> Room:
        options = given(reasoning_level=reasoning, response_format=schema)

        def ask(history: Sequence[Message]) -> Answer:
            body = {"query": history[-1].text, **_narrowing(view), **options}  # Honcho keeps no history
            path = f"/peers/{view.observer}/chat"
            with self._api.reading("an answer", path, body, timeout=LONGEST_REQUEST) as data:
                return Answer(text(data["content"] or ""), raw=data)

        room = RequestRoom(self._scenario, f"question-{len(self._rooms) + 1}", ask, view.observer)
        self._rooms[room] = view.observer
        return room

    @property
    def is_responsive(self) -> bool:
        return self._api.is_responsive

    def busy(self) -> list[str]:
        self.refresh()
        return [peer for room, peer in self._rooms.items() if room.unanswered]

    def refresh(self) -> None:
        for room in self._rooms:
            room.read()

    def close(self, *, keep: bool) -> list[str]:
        if keep:
            return [f'Kept the workspace "{self._api.workspace}": {self._api.address}']
        with contextlib.suppress(Broken):  # a post that is queued late would bring its session back
            self._queue.let_posts_arrive()
        for session in list(self._api.listed("sessions", "id")):  # with one left, the workspace stays
            self._api.delete(f"/sessions/{session}")
        self._api.delete("")
        return []

    def _require_embedding(self, view: MemoryView, search: str) -> None:
        """A representation falls back on recent facts if the words cannot be embedded. This route fails."""
        filters = {"observer_id": view.observer, "observed_id": view.observed}
        try:
            self._api.write("search", "/conclusions/query", {"query": search, "top_k": 1, "filters": filters})
        except (Broken, Refused) as error:
            raise Broken(
                f'Honcho cannot search for "{shorten(search, 60)}", and would give recent facts instead.',
                details=[error.message],
                cure="Check its embedding model.",
            ) from None

    def _change_members(self, session: str, parts: Mapping[str, Any]) -> None:
        """Adding a peer who is a member already would leave its part as it was."""
        self._queue.let_posts_arrive()
        route = f"/sessions/{session}/peers"
        for peer, part in parts.items():
            if peer in self._observed[session]:
                self._api.write(f"change {peer}'s part", f"{route}/{peer}/config", part, method="PUT")
            else:
                self._api.write(f"add {peer} to the session", route, {peer: part})

    def _is_reasoned_about(self, remark: Remark, session: str) -> bool:
        """By Honcho's rules: the message's setting beats the session's, which beats the workspace's."""
        levels = [remark.reasoning, *(self._settings[at].get("reasoning.enabled") for at in (session, None))]
        enabled = next((level for level in levels if level is not None), True)
        return bool(enabled) and self._observed[session].get(remark.peer, True)

    def _record(self, remark: Remark, session: str) -> None:
        self._posted += 1
        metadata = given(
            peer=remark.peer, time=remark.time and remark.time.isoformat(), reasoning=remark.reasoning
        )
        number = f"remark-{self._posted}"
        self._scenario.record(
            Message(number, remark.peer, Role.USER, remark.text, channel=session, metadata=metadata)
        )


class HonchoDriver(Driver[HonchoSettings]):
    settings_class = HonchoSettings
    sees = frozenset({Sight.MESSAGES, Sight.AGENTS})
    parts = (HonchoSession,)

    def __init__(self, url: str, settings: HonchoSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self._http = Http.to_target(
            profile, "Honcho", timeout=profile.timeouts.request, headers=bearer(settings.api_key)
        )

    @classmethod
    def configured(cls, settings: HonchoSettings, checkout: Path | None) -> dict[str, str]:
        return configured_models(checkout, settings.env)

    def begin(self, scenario: ScenarioContext) -> Session:
        if not self.tested:
            self.tested["target.version"] = self._version()
        api = Api(self._http, self.url, scenario.name)
        api.create_workspace()
        return HonchoSession(api, scenario)

    def close(self) -> None:
        self._http.close()

    def _version(self) -> str:
        try:
            return str(self._http.request("GET", f"{self.url}/openapi.json").json()["info"]["version"])
        except (Unreadable, LookupError, TypeError):  # a gateway may well hide this route
            return "unknown"


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _as_json(remark: Remark) -> dict[str, Any]:
    reasoning = given(enabled=remark.reasoning, custom_instructions=remark.instructions)
    return given(
        peer_id=checked(remark.peer),
        content=remark.text,
        created_at=remark.time and remark.time.isoformat(),
        configuration={"reasoning": reasoning} if reasoning else None,
    )


def _narrowing(view: MemoryView) -> dict[str, Any]:
    scope = view.scope or list(view.scopes) or None
    target = None if view.observed == view.observer else view.observed
    return given(target=target, session_id=view.session, scope=scope)


def _filters(view: MemoryView, scopes: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Those that select the same facts as `_narrowing`. What a dream concludes belongs to no one session."""
    filters: dict[str, Any] = {"observer_id": view.observer, "observed_id": view.observed}
    if view.scope:
        return filters | {"observer_id": SCOPE_OBSERVER.format(view.scope)}
    sessions = [view.session] if view.session else [each for scope in view.scopes for each in scopes[scope]]
    return filters | ({"session_id": {"in": sessions}, "level": "explicit"} if sessions else {})
