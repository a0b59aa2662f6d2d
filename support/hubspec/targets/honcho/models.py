"""Which model each of Honcho's parts uses. Its API does not say, so this reads its settings as it does."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from hubspec.profiles.validation import read_toml
from hubspec.text.decoding import read_text

_LEVELS = ("minimal", "low", "medium", "high", "max")

PARTS = {
    "deriver": ("deriver", "model_config"),
    **{f"dialectic.{level}": ("dialectic", "levels", level, "model_config") for level in _LEVELS},
    "summary": ("summary", "model_config"),
    "dream.deduction": ("dream", "deduction_model_config"),
    "dream.induction": ("dream", "induction_model_config"),
    "embedding": ("embedding", "model_config"),
}
"""Each with its table in config.toml."""


def configured_models(checkout: Path | None, launched_with: Mapping[str, str]) -> dict[str, str]:
    """The checkout's .env wins over the environment, and that over its config.toml."""
    variables: dict[str, str | None] = {**os.environ, **launched_with}
    config: Any = {}
    if checkout and (checkout / ".env").is_file():
        variables |= dotenv_values(stream=io.StringIO(read_text(checkout / ".env")))
    if checkout and (checkout / "config.toml").is_file():
        config = read_toml(checkout / "config.toml")
    variables = {name.upper(): value for name, value in variables.items()}
    unset = "default" if checkout and checkout.is_dir() else "unknown"
    return {
        f"agent.{part}.{key}": variables.get(_variable(*table, key)) or _at(config, *table, key) or unset
        for part, table in PARTS.items()
        for key in ("model", "transport")
    }


def _variable(section: str, *keys: str) -> str:
    return f"{section}_{'__'.join(keys)}".upper()


def _at(config: Any, *keys: str) -> str:
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config if isinstance(config, str) else ""
