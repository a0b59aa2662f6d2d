"""How today's prompt differs from the recorded one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from hubspec.standin.cassettes.format import PromptLines, Recording
from hubspec.text.wording import count, shorten

_SHOWN = 3
"""Lines of each sign."""


class Drift:
    """`nameless` takes the agents' names out of some lines."""

    def __init__(self, recorded: Sequence[Recording], nameless: Callable[[Iterable[str]], list[str]]) -> None:
        self._nameless = nameless
        self._anywhere = {
            line
            for each in recorded
            for line in nameless([*prompt_lines(each.prompt, each.tools), *(each.reply or ())])
        }
        self._reported: set[str] = set()

    def news(
        self, recording: Recording, prompt: list[str], *, reordered: bool, same_agent: bool
    ) -> list[str]:
        """A short diff of the lines that have gone or come, without those already reported.

        Where a team may have spoken in another order, every history differs. There a line has come only if
        the cassette has it nowhere, and gone only if it was in the same agent's instructions.
        """
        if reordered:
            now = self._nameless(prompt)
            instructions = [entry for entry in recording.prompt if entry.role == "system" and same_agent]
            gone = [line for line in self._nameless(prompt_lines(instructions, ())) if line not in now]
            come = [line for line in now if line not in self._anywhere]
        else:
            before, after = Counter(prompt_lines(recording.prompt, recording.tools)), Counter(prompt)
            gone, come = list(before - after), list(after - before)
        return [*self._show("-", gone), *self._show("+", come)]

    def _show(self, sign: str, lines: list[str]) -> list[str]:
        signed = (f"  {sign} {shorten(line)}" for line in lines if line.strip())
        new = [line for line in signed if line not in self._reported]
        self._reported.update(new)
        more = [f"  {sign} and {count(len(new) - _SHOWN, 'more line')}"] if len(new) > _SHOWN else []
        return new[:_SHOWN] + more


def prompt_lines(entries: Iterable[PromptLines], tools: Iterable[str]) -> list[str]:
    said = (line for entry in entries for line in (f"[{entry.role}]", *entry.lines))
    return [*said, *(f"[tool on offer] {tool}" for tool in sorted(tools))]
