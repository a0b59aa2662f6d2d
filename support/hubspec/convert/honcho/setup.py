"""A Honcho test's settings, sessions and scopes."""

from collections.abc import Iterator

from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items, Rows, Words
from hubspec.convert.honcho.story import Story
from hubspec.targets.honcho.configuration import SETTINGS

_YES_NO = {True: "yes", False: "no", None: ""}

Parts = dict[str, tuple[bool | None, bool | None]]
"""For each peer, whether it is observed and whether it observes."""


def set_workspace_config(step: Fields, story: Story) -> None:
    configure(step.child("config"), None, story)


def set_session_config(step: Fields, story: Story) -> None:
    session = step.required_text("session_id")
    story.write_to(session)
    configure(step.child("config"), session, story)


def create_session(step: Fields, story: Story) -> None:
    session, parts = step.required_text("session_id"), parts_in(step)
    for peer in sorted(parts.keys() & story.members.get(session, ())):
        story.draft.note(f'"{peer}" is in "{session}" already, so Honcho ignores its peer_configs here.')
        del parts[peer]
    if parts:
        story.draft.given("a session {} with", session, table=members_table(parts))
    elif session not in story.members:
        story.draft.given("a session {}", session)
    enrol(session, parts, story)
    configure(step.child("config"), session, story)


def create_scope(step: Fields, story: Story) -> None:
    scope, sessions = step.required_text("scope_id"), step.texts("session_ids")
    if sessions:
        noun = "session" if len(sessions) == 1 else "sessions"
        story.draft.given(f"a scope {{}} with the {noun} {{}}", scope, Items(sessions, "and"))
    else:
        story.draft.given("a scope {}", scope)
    story.has_scope = True


def parts_in(step: Fields) -> Parts:
    configs = step.child("peer_configs")
    return {peer: _part(configs.child(peer)) for peer in configs}


def members_table(parts: Parts) -> Rows:
    """Without a column that would be empty."""
    rows = [(peer, _YES_NO[observed], _YES_NO[observes]) for peer, (observed, observes) in parts.items()]
    columns = zip(("peer", "observed", "observes"), *rows, strict=True)
    return list(zip(*(column for column in columns if any(column[1:])), strict=True))


def enrol(session: str, parts: Parts, story: Story) -> None:
    story.members.setdefault(session, set()).update(parts)
    story.peers.update(parts)
    if parts:
        story.listed.add(session)


def configure(config: Fields, session: str | None, story: Story) -> None:
    """Honcho replaces a section whole, so a setting that a given section leaves out is unset."""
    in_force = story.settings.setdefault(session, set())
    values = dict(_values(config))
    replaced = {name for name in in_force if name.partition(".")[0] in config}
    words = dict.fromkeys(sorted(replaced - values.keys()), "unset")
    words |= {name: _word(value) for name, value in values.items() if not isinstance(value, str)}
    story.settings[session] = (in_force - replaced) | values.keys()

    wording, place = (" in {}", [session]) if session else ("", [])
    singles: dict[str, str | Words] = {
        name: value for name, value in values.items() if isinstance(value, str)
    }
    if len(words) > 1:
        story.draft.given(
            f"these memory settings{wording}", *place, table=[("setting", "value"), *words.items()]
        )
    else:
        singles |= {name: Words(word) for name, word in words.items()}
    for name, value in singles.items():
        story.draft.given(f"the setting {{}} is {{}}{wording}", name, value, *place)


def _part(config: Fields) -> tuple[bool | None, bool | None]:
    return config.flag("observe_me"), config.flag("observe_others")


def _values(config: Fields) -> Iterator[tuple[str, bool | int | str]]:
    for name, kind in SETTINGS.items():
        section, _, key = name.partition(".")
        fields = config.child(section)
        value = fields.flag(key) if kind is bool else fields.integer(key) if kind is int else fields.text(key)
        if value is not None and str(value).strip():
            yield name, value


def _word(value: bool | int) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
