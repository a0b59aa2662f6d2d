"""From the names in a scenario to the names on the target."""

import re
from typing import TYPE_CHECKING

from hubspec.errors import Broken
from hubspec.text.folding import fold
from hubspec.text.wording import nearest

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene

MENTION = re.compile(r"(?<![\w@])@(\w[\w-]*)")


class Cast:
    def __init__(self, scene: "Scene") -> None:
        self._scene = scene
        self._roster = {fold(name): actual for name, actual in scene.profile.roster.items()}

    def agent(self, name: str) -> str:
        """The target's own name for an agent who is online."""
        wanted = self._roster.get(fold(name), name)
        online = self._scene.chat.service.agents()
        for actual in online:
            if fold(actual) == fold(wanted):
                return actual
        known = [*online, *(each for each, actual in self._scene.profile.roster.items() if actual in online)]
        close = nearest(wanted, known)
        called = f'"{name}"' if wanted == name else f'"{name}" ("{wanted}" in the roster)'
        raise Broken(
            f"The agent {called} is offline or unknown on this target."
            + (f' Did you mean "{close}"?' if close else ""),
            details=[f"Online: {', '.join(online) or 'nobody'}"],
            cure="Correct the name, start that agent, or name another under [roster] in the profile.",
        )

    def translate_mentions(self, text: str) -> str:
        if not self._roster:
            return text
        return MENTION.sub(lambda found: "@" + self._roster.get(fold(found[1]), found[1]), text)
