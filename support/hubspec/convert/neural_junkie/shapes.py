"""Which of the three runners a file was written for. They share some actions, with different fields."""

from collections.abc import Mapping
from typing import Any

from hubspec.convert.neural_junkie import chat, collab, learning
from hubspec.convert.neural_junkie.steps import REFUSED

_COLLAB_KEYS = {"collaborate", "agents", "expect_deliverables", "solo_leg"}


def is_learning(document: Mapping[str, Any]) -> bool:
    setup, steps = document.get("setup"), _steps(document)
    if isinstance(setup, dict) and "enable_personal_learning" in setup:
        return bool(steps)
    own_action = _actions(document) & (learning.ACTIONS.keys() - chat.ACTIONS.keys() - collab.ACTIONS.keys())
    return bool(own_action) or any("timeout_sec" in step or "learning_proposal" in step for step in steps)


def is_collab(document: Mapping[str, Any]) -> bool:
    own_action = _actions(document) & {*collab.ACTIONS, *REFUSED} - chat.ACTIONS.keys()
    return is_chat(document) and bool(own_action or _COLLAB_KEYS & document.keys())


def is_chat(document: Mapping[str, Any]) -> bool:
    return bool(_actions(document)) or document.get("steps") == []


def _steps(document: Mapping[str, Any]) -> list[dict[str, Any]]:
    steps = document.get("steps") or document.get("turns")
    return [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []


def _actions(document: Mapping[str, Any]) -> set[str]:
    return {str(name) for step in _steps(document) if (name := step.get("action") or step.get("type"))}
