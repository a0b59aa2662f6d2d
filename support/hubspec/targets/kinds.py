"""From a profile's `kind` to its driver. Each is imported only when it is used."""

import pkgutil
import sys
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from hubspec.errors import BadInput
from hubspec.profiles import Profile, Project, validate
from hubspec.targets.driver import Driver, DriverSettings
from hubspec.text.wording import suggest

ENTRY_POINTS = "hubspec.targets"

_BUILT_IN = {
    "hub": "hubspec.targets.hub:HubDriver",
    "openai": "hubspec.targets.openai:OpenAIDriver",
    "http": "hubspec.targets.http:HttpDriver",
    "python": "hubspec.targets.python.driver:PythonDriver",
    "langgraph": "hubspec.targets.langgraph:LangGraphDriver",
    "ag-ui": "hubspec.targets.ag_ui:AgUiDriver",
    "adk": "hubspec.targets.adk:AdkDriver",
    "a2a": "hubspec.targets.a2a:A2ADriver",
    "honcho": "hubspec.targets.honcho:HonchoDriver",
}


@cache
def driver_for(kind: str) -> type[Driver[Any]]:
    known = {kind: kind} if ":" in kind else _BUILT_IN
    if kind not in known:  # only then, since this scans every installed package
        known = {entry.name: entry.value for entry in entry_points(group=ENTRY_POINTS)} | _BUILT_IN
    if kind not in known:
        raise BadInput(f'There is no target of kind "{kind}". {suggest(kind, known)}')
    if ":" in kind and (root := str(Project.around().root)) not in sys.path:
        sys.path.append(root)
    try:
        driver = pkgutil.resolve_name(known[kind])
    except (ImportError, AttributeError, ValueError) as error:
        raise BadInput(f'The driver "{known[kind]}" cannot be loaded: {error}.') from None
    if not (isinstance(driver, type) and issubclass(driver, Driver)):
        raise BadInput(
            f'The driver for "{kind}", {known[kind]}, is not a subclass of hubspec.targets.Driver.'
        )
    return driver


def is_built_in(kind: str) -> bool:
    return kind in _BUILT_IN


def settings_for(profile: Profile) -> DriverSettings:
    """The [target] table, checked against the keys that its kind has."""
    table = profile.target.model_dump(exclude_unset=True)
    model = driver_for(profile.target.kind).settings_class
    return validate(model, table, f'The profile "{profile.name}"', table="target")
