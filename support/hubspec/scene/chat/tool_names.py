"""A slip in a tool's name would make `is not called` pass whatever the agent did."""

import re
from collections.abc import Iterable

from hubspec.conversation import Approval, ModelCall, ToolCall
from hubspec.conversation.agent_names import letters
from hubspec.errors import Broken
from hubspec.scene.target import Target
from hubspec.text.typos import typo_of

_NEVER_SHOWN = 'Nothing in this run showed a tool named "{}". If the name is wrong, no check on it counts.'


class ToolNames:
    def __init__(self, target: Target) -> None:
        self._driver, self._timeline = target.driver, target.timeline

    @property
    def known(self) -> set[str]:
        """Listed in the profile, offered to the model, or seen."""
        return {
            *self._driver.tools,
            *(name for call in self._timeline.select(ModelCall) for name in call.tools),
            *(call.name for call in self._timeline.select(ToolCall)),
            *(approval.tool for approval in self._timeline.select(Approval) if approval.tool),
        }

    def vet(self, tools: Iterable[str]) -> None:
        known = self.known
        # Servers put their own name before a tool's, as in mcp__shop__refund and functions.refund.
        by_letters = {
            letters(each): name for name in known for each in (re.split(r"__|[./:]", name)[-1], name)
        }
        for tool in (each for each in tools if each not in known):
            if near := by_letters.get(letters(tool)) or typo_of(tool, known):
                raise Broken(
                    f'The target has the tool "{near}", which is not spelt "{tool}".',
                    cure='Correct the name. If the target has both, list them under "tools" in the profile.',
                )
            self._driver.doubts.setdefault(_NEVER_SHOWN.format(tool), True)

    def vouch(self) -> None:
        """For the tools that this scenario has shown, whichever scenario names them."""
        self._driver.doubts |= {_NEVER_SHOWN.format(tool): False for tool in self.known}
