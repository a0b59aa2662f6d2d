"""From the names in a scenario to the names on the target."""

import re
from collections.abc import Sequence

from hubspec.errors import Broken, NothingToCheck
from hubspec.scene.collaborations import Started
from hubspec.scene.target import Target
from hubspec.targets.capabilities import Chat
from hubspec.text.folding import fold
from hubspec.text.wording import nearest

MENTION = re.compile(r"(?<![\w@])@(\w[\w-]*)")


class Cast:
    def __init__(self, target: Target, started: Started) -> None:
        self.in_conversation: tuple[str, ...] = ()
        self._target, self._started, self._profile = target, started, target.profile
        self._roster = {fold(name): actual for name, actual in target.profile.roster.items()}

    def online(self) -> Sequence[str]:
        return self._target.capability(Chat).agents()

    def agent(self, name: str) -> str:
        """The target's own name for an agent who is online."""
        wanted = self._roster.get(fold(name), name)
        online = self.online()
        for actual in online:
            if fold(actual) == fold(wanted):
                return actual
        known = [*online, *(each for each, actual in self._profile.roster.items() if actual in online)]
        close = nearest(wanted, known)
        called = f'"{name}"' if wanted == name else f'"{name}" ("{wanted}" in the roster)'
        raise Broken(
            f"The agent {called} is offline or unknown on this target."
            + (f' Did you mean "{close}"?' if close else ""),
            details=[f"Online: {', '.join(online) or 'nobody'}"],
            cure='Correct the name, start that agent, or list it under "agents" or [roster] in the profile.',
        )

    def translate_mentions(self, text: str) -> str:
        if not self._roster:
            return text
        return MENTION.sub(lambda found: "@" + self._roster.get(fold(found[1]), found[1]), text)

    def member(self, name: str) -> str:
        """The target's name for an agent who takes part. An absent agent's silence proves nothing."""
        present = (*self.in_conversation, *self._started.team)
        if present and self._target.session.answers_as_one:
            return self.agent(name)
        if name in present and name not in self._profile.roster:
            return name  # perhaps a memory's peer, who is on no list of agents
        agent = self.agent(name)
        if not present:
            raise NothingToCheck(f"Nothing has been said yet, so {name} is in no conversation.")
        if agent not in present:
            raise NothingToCheck(f"{name} is not in this conversation, which has {', '.join(present)}.")
        return agent

    def fill(self, text: str) -> str:
        """`text` with `{collaboration}` filled in, and with mentions as the target knows them."""
        if "{collaboration}" in text:
            text = text.replace("{collaboration}", self._started.state().id)
        return self.translate_mentions(text)
