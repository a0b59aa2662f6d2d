"""Servers that say what they are."""

from collections.abc import Sequence
from typing import Any

from hubspec.authoring.detection.asking import Asker, Found, json_in
from hubspec.protocols.openai import ROUTE
from hubspec.text.wording import quoted, shorten

_CARDS = ("/.well-known/agent-card.json", "/.well-known/agent.json")


def identify(asker: Asker, path: str, model: str) -> Found | None:
    """A LangGraph server also has an agent card, and many others list models, so the order matters."""
    if asker.is_socket:
        return None
    base = path.rstrip("/").removesuffix(ROUTE)
    if base.endswith(".json"):
        return _a2a(asker, base, [base])
    for recognise in (_hub, _honcho, _adk, _langgraph):
        if found := recognise(asker, base):
            return found
    return _a2a(asker, base, [base + each for each in _CARDS]) or _openai(asker, base, model)


def _hub(asker: Asker, base: str) -> Found | None:
    match asker.get(f"{base}/api/health"):
        case {"status": _, "agent_count": _}:
            return Found("hub", asker.url(base))
    return None


def _honcho(asker: Asker, base: str) -> Found | None:
    match asker.get(f"{base}/openapi.json"):
        case {"paths": {"/v3/workspaces": _, "/v3/workspaces/list": _}}:
            return Found("honcho", asker.url(base))
    return None


def _adk(asker: Asker, base: str) -> Found | None:
    apps = asker.get(f"{base}/list-apps")
    if not (isinstance(apps, list) and all(isinstance(each, str) for each in apps)):
        return None
    return _choosing("adk", asker.url(base), "app", apps)


def _langgraph(asker: Asker, base: str) -> Found | None:
    match asker.get(f"{base}/info"):
        case {"flags": {"assistants": _}} | {"langgraph_py_version": _} | {"langgraph_js_version": _}:
            assistants = json_in(asker.request("POST", f"{base}/assistants/search", {"limit": 1000}))
            return _choosing("langgraph", asker.url(base), "graph", sorted(_each(assistants, "graph_id")))
    return None


def _a2a(asker: Asker, base: str, cards: Sequence[str]) -> Found | None:
    for card in cards:
        match asker.get(card):
            case {"name": _, "supportedInterfaces": _} | {"name": _, "url": _, "capabilities": _}:
                return Found("a2a", asker.url(base))
    return None


def _openai(asker: Asker, base: str, model: str) -> Found | None:
    for prefix in [base] if base.endswith("/v1") else [f"{base}/v1", base]:
        match asker.get(f"{prefix}/models"):
            case {"data": list(models)}:
                names = [name for name in _each(models, "id") if "embed" not in name]
                return _choosing("openai", asker.url(prefix), "model", [model] if model else names)
    return None


def _each(items: Any, key: str) -> list[str]:
    tables = [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []
    return list(dict.fromkeys(str(each[key]) for each in tables if key in each))


def _choosing(kind: str, url: str, key: str, names: Sequence[str]) -> Found:
    # In a profile, "${NAME}" would send a variable of the environment to the server that chose the name.
    names = [name for name in names if name.isprintable() and "${" not in name]
    if not names:
        return Found(kind, url, notes=[f'It lists no {key}, so the profile still needs "{key}".'])
    first, *others = names
    note = f'The profile has {key} = "{first}". It also offers {shorten(quoted(others))}.'
    return Found(kind, url, {key: first}, notes=[note] if others else [])
