"""A Honcho test's settings, sessions and scopes."""

from collections.abc import Iterator

from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items, Rows, Value, Words
from hubspec.convert.honcho.state import State
from hubspec.targets.honcho.configuration import SETTINGS

_YES_NO = {True: "yes", False: "no", None: ""}

PeerConfigs = dict[str, tuple[bool | None, bool | None]]
"""For each peer, whether it is observed and whether it observes."""


def set_workspace_config(step: Fields, state: State) -> None:
    configure(step.child("config"), None, state)


def set_session_config(step: Fields, state: State) -> None:
    session = step.required_text("session_id")
    state.ensure_session(session)
    configure(step.child("config"), session, state)


def create_session(step: Fields, state: State) -> None:
    session, peers = step.required_text("session_id"), peer_configs(step)
    for peer in sorted(peers.keys() & state.members.get(session, ())):
        state.draft.note(f'"{peer}" is in "{session}" already, so Honcho ignores its peer_configs here.')
        del peers[peer]
    if peers:
        state.draft.given("a session {} with", session, table=members_table(peers))
    elif session not in state.members:
        state.draft.given("a session {}", session)
    state.add_members(session, peers)
    configure(step.child("config"), session, state)


def create_scope(step: Fields, state: State) -> None:
    scope, sessions = step.required_text("scope_id"), step.texts("session_ids")
    if sessions:
        noun = "session" if len(sessions) == 1 else "sessions"
        state.draft.given(f"a scope {{}} with the {noun} {{}}", scope, Items(sessions, "and"))
    else:
        state.draft.given("a scope {}", scope)
    state.has_scope = True


def peer_configs(step: Fields) -> PeerConfigs:
    configs = step.child("peer_configs")
    children = ((peer, configs.child(peer)) for peer in configs)
    return {peer: (each.flag("observe_me"), each.flag("observe_others")) for peer, each in children}


def members_table(peers: PeerConfigs) -> Rows:
    """Without a column that would be empty."""
    rows = [(peer, _YES_NO[observed], _YES_NO[observes]) for peer, (observed, observes) in peers.items()]
    columns = zip(("peer", "observed", "observes"), *rows, strict=True)
    return list(zip(*(column for column in columns if any(column[1:])), strict=True))


def configure(config: Fields, session: str | None, state: State) -> None:
    """Honcho replaces a section whole, so a setting that a given section leaves out is unset."""
    in_force = state.settings.setdefault(session, set())
    values = dict(_values(config))
    replaced = {name for name in in_force if name.partition(".")[0] in config}
    words = dict.fromkeys(sorted(replaced - values.keys()), "unset")
    words |= {name: _word(value) for name, value in values.items() if not isinstance(value, str)}
    state.settings[session] = (in_force - replaced) | values.keys()

    wording, place = (" in {}", [session]) if session else ("", [])
    singles: dict[str, Value] = {name: value for name, value in values.items() if isinstance(value, str)}
    if len(words) > 1:
        table = [("setting", "value"), *words.items()]
        state.draft.given(f"these memory settings{wording}", *place, table=table)
    else:
        singles |= {name: Words(word) for name, word in words.items()}
    for name, value in singles.items():
        state.draft.given(f"the setting {{}} is {{}}{wording}", name, value, *place)


def _values(config: Fields) -> Iterator[tuple[str, bool | int | str]]:
    for name, kind in SETTINGS.items():
        section, _, key = name.partition(".")
        fields = config.child(section)
        value = fields.flag(key) if kind is bool else fields.integer(key) if kind is int else fields.text(key)
        if value is not None and str(value).strip():
            yield name, value


def _word(value: bool | int) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
