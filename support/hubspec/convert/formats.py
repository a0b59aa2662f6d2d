"""Which converter a file needs. Its shape tells; its name and folder do not matter."""

from collections.abc import Callable
from typing import Any

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.honcho import steps as honcho
from hubspec.convert.neural_junkie import chat, collab, implement, learning
from hubspec.convert.neural_junkie.steps import REFUSED
from hubspec.errors import BadInput

# Neural Junkie's kinds share some actions, with different fields. These belong to one kind alone.
_LEARNING_ACTIONS = learning.ACTIONS.keys() - chat.ACTIONS.keys() - collab.ACTIONS.keys()
_COLLAB_ACTIONS = {*collab.ACTIONS, *REFUSED} - chat.ACTIONS.keys()
_IMPLEMENT_ACTIONS = {*implement.ACTIONS, *implement.REFUSED} - chat.ACTIONS.keys() - collab.ACTIONS.keys()
_TEAM_KEYS = {"collaborate", "agents", "solo_leg"}
_COLLAB_KEYS = {*_TEAM_KEYS, "expect_deliverables"}


def converter_for(document: Any) -> Callable[[Fields, Draft], None]:
    if isinstance(document, dict):
        if any("step_type" in step for step in _objects(document.get("steps"))):
            return honcho.convert
        steps = _objects(document.get("steps") or document.get("turns"))
        actions = {str(name) for step in steps if (name := step.get("action") or step.get("type"))}
        setup = document.get("setup")
        if (
            actions & _LEARNING_ACTIONS
            or any("timeout_sec" in step or "learning_proposal" in step for step in steps)
            or (steps and isinstance(setup, dict) and "enable_personal_learning" in setup)
        ):
            return learning.convert
        if not _TEAM_KEYS & document.keys() and (
            actions & _IMPLEMENT_ACTIONS
            or (actions and str(document.get("channel")) in implement.FAMILIES)
            or (
                "wait_reply" in actions
                and {"expect_deliverables", "expect_no_deliverables"} & document.keys()
            )
        ):
            return implement.convert
        if actions or document.get("steps") == []:
            is_collab = actions & _COLLAB_ACTIONS or _COLLAB_KEYS & document.keys()
            return collab.convert if is_collab else chat.convert
    known = "Honcho's unified tests, Neural Junkie's learning, collab, implement or chat scenarios"
    raise BadInput("It is not a scenario of a known shape.", cure=f"Expected an object with steps: {known}.")


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
