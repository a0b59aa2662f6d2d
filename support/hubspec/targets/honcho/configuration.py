"""Honcho's settings. It accepts a misspelt one without a word, so they are checked here."""

from collections.abc import Mapping

from hubspec.errors import BadInput
from hubspec.targets.memory import SettingValue
from hubspec.text.wording import suggest

SETTINGS: dict[str, type] = {
    "reasoning.enabled": bool,
    "reasoning.custom_instructions": str,
    "peer_card.use": bool,
    "peer_card.create": bool,
    "dream.enabled": bool,
    "summary.enabled": bool,
    "summary.messages_per_short_summary": int,
    "summary.messages_per_long_summary": int,
}
_TAKES = {bool: "on or off", int: "a whole number", str: "text in quotes"}

Settings = Mapping[str, SettingValue]


def check(settings: Settings) -> None:
    for name, value in settings.items():
        if name not in SETTINGS:
            raise BadInput(f'Honcho has no setting "{name}". {suggest(name, SETTINGS)}')
        if value is not None and type(value) is not SETTINGS[name]:
            raise BadInput(f'The setting "{name}" is {_TAKES[SETTINGS[name]]}.')


def in_sections(settings: Settings) -> dict[str, dict[str, SettingValue]]:
    """As the API takes them. It replaces a section whole, so give it all the settings so far."""
    sections: dict[str, dict[str, SettingValue]] = {}
    for name, value in settings.items():
        section, _, key = name.partition(".")
        sections.setdefault(section, {}).update({} if value is None else {key: value})
    return sections
