"""An agent's card: where to reach it, in which version and binding, and which agents it consists of."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from hubspec.errors import Broken, Unreadable
from hubspec.net.http import Http
from hubspec.net.statuses import rejection
from hubspec.protocols.forms import Json
from hubspec.protocols.parsing import table, tables
from hubspec.targets.adk.events import inner
from hubspec.text.wording import join

_PLACES = ("/.well-known/agent-card.json", "/.well-known/agent.json")
_SPOKEN = (("JSONRPC", "1.0"), ("HTTP+JSON", "1.0"), ("JSONRPC", "0.3"))
"""The one to prefer comes first."""
_SUB_AGENT = "sub_agent:"
"""How ADK tags the skills of a sub-agent."""


@dataclass(frozen=True)
class Card:
    agents: list[str]
    """Its own name comes first."""
    url: str
    binding: str
    protocol: str
    tenant: str
    streams: bool


def find_card(http: Http, url: str) -> Card:
    """`url` is the agent's address, or that of its card."""
    parts = urlsplit(url)
    server = f"{parts.scheme}://{parts.netloc}"
    is_card = parts.path.endswith(".json")
    places = [url] if is_card else [base + place for base in (url, server) for place in _PLACES]
    for place in dict.fromkeys(places):
        response = http.request("GET", place)
        if response.ok:
            base = place.partition("/.well-known/")[0] if "/.well-known/" in place else server
            return _read(table(response.json(), "The agent's card"), base)
        if response.status not in (404, 405):
            raise rejection(response, credentials='the "headers" in the profile')
    raise Broken(
        f"The target has no A2A card at {urlsplit(places[0]).path}.",
        cure="As the url in the profile, give the agent's address, or the whole address of its card.",
    )


def _read(card: Json, base: str) -> Card:
    offered = tables(card.get("supportedInterfaces"), "The card's interfaces")
    if card.get("url"):  # before 1.0
        first = {"url": card["url"], "transport": card.get("preferredTransport") or "JSONRPC"}
        older = [first, *tables(card.get("additionalInterfaces"), "The card's interfaces")]
        offered += [
            each | {"protocolBinding": each.get("transport"), "protocolVersion": "0.3"} for each in older
        ]
    if not offered:
        raise Unreadable("The agent's card names no address at which to reach it.")
    by_kind = {
        (str(each.get("protocolBinding")).upper(), _protocol(each)): each for each in reversed(offered)
    }
    if not (kind := next((each for each in _SPOKEN if each in by_kind), None)):
        theirs, ours = (join(" ".join(each) for each in kinds) for kinds in (by_kind, _SPOKEN))
        raise Broken(f"The agent's card offers {theirs}, and hubspec speaks {ours}.")
    skills = tables(card.get("skills"), "The card's skills")
    tags = [str(tag) for skill in skills if isinstance(skill.get("tags"), list) for tag in skill["tags"]]
    names = [card.get("name"), *(tag.removeprefix(_SUB_AGENT) for tag in tags if tag.startswith(_SUB_AGENT))]
    return Card(
        list(dict.fromkeys(str(name) for name in names if name)),
        _on_this_server(str(by_kind[kind].get("url") or ""), base),
        *kind,
        str(by_kind[kind].get("tenant") or ""),
        inner(card, "capabilities").get("streaming") is True,
    )


def _protocol(interface: Json) -> str:
    version = str(interface.get("protocolVersion") or "1.0")
    return {"0": "0.3", "1": "1.0"}.get(version.partition(".")[0], version)


def _on_this_server(address: str, base: str) -> str:
    """Cards often name a default port or the production host. Messages and keys go only to the profile's."""
    ours = urlsplit(base)
    try:
        theirs = urlsplit(address)
    except ValueError:
        raise Unreadable(f'The agent\'s card gives "{address}" as its address, which is not one.') from None
    if theirs.netloc != ours.netloc and not theirs.path.strip("/"):
        return f"{base}/"
    return theirs._replace(scheme=ours.scheme, netloc=ours.netloc).geturl()
