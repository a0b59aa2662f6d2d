"""Reading from a workspace: facts, cards, contexts, summaries and answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from hubspec.conversation import Message
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.honcho.api import Api, given, text
from hubspec.targets.memory import Context, MemoryView, Window
from hubspec.targets.single_agent import LONGEST_REQUEST, Answer, RequestRoom

MOST_FACTS = 100
"""In one representation. Unless asked for more, Honcho gives 25."""

SCOPE_OBSERVER = "scope.{}"


def facts(api: Api, view: MemoryView, search: str | None, scopes: Mapping[str, Sequence[str]]) -> str:
    """The representation, then the facts that did not fit in it. `scopes` gives each one's sessions."""
    body = _narrowing(view) | ({"search_query": search} if search else {"max_conclusions": MOST_FACTS})
    with api.reading("a representation", f"/peers/{view.observer}/representation", body) as data:
        shown = text(data["representation"])
    if search or not shown:
        return shown
    older = [
        fact for fact in api.listed("conclusions", "content", _filters(view, scopes)) if fact not in shown
    ]
    return "\n".join([shown, "## Older Observations\n", *reversed(older), ""]) if older else shown


def card(api: Api, view: MemoryView) -> list[str]:
    with api.reading("a card", f"/peers/{view.observer}/card", target=view.observed) as data:
        return [text(line) for line in data["peer_card"] or []]


def context(api: Api, window: Window) -> Context:
    query = given(summary=window.summary, tokens=window.tokens, peer_target=window.about, scope=window.scope)
    with api.reading("a context", f"/sessions/{window.session}/context", **query) as data:
        parts = [
            data["summary"] and data["summary"]["content"],
            "\n".join(f"{each['peer_id']}: {each['content']}" for each in data["messages"]),
            data["peer_representation"],
            "\n".join(data["peer_card"] or []),
        ]
        return Context("\n\n".join(filter(None, parts)), data)


def summaries(api: Api, session: str) -> list[str]:
    with api.reading("the summaries of a session", f"/sessions/{session}/summaries") as data:
        return [text(each["content"]) for each in (data["long_summary"], data["short_summary"]) if each]


class Consultation(RequestRoom):
    """Questions to one peer. Honcho keeps no history of them."""

    def __init__(
        self, api: Api, scenario: ScenarioContext, name: str, view: MemoryView, options: Mapping[str, Any]
    ) -> None:
        super().__init__(scenario, name, self._answer, view.observer)
        self._api, self._view, self._options = api, view, options

    def _answer(self, history: Sequence[Message]) -> Answer:
        body = {"query": history[-1].text, **_narrowing(self._view), **self._options}
        path = f"/peers/{self._view.observer}/chat"
        with self._api.reading("an answer", path, body, timeout=LONGEST_REQUEST) as data:
            return Answer(text(data["content"] or ""), raw=data)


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
