"""A target's real agents and tools, to stand in the phrase book's examples in place of made-up ones."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from hubspec.authoring.phrase_book import BookEntry
from hubspec.conversation import ASSISTANT, Handover, Message, Role, ToolCall
from hubspec.errors import BadInput
from hubspec.profiles import Need, Profile, Project
from hubspec.reports.folder import earlier_runs
from hubspec.results.record import RECORD, read_run, read_transcripts
from hubspec.scene import Abilities
from hubspec.vocabulary.parameters import AGENT

_RUNS_READ, _SCENARIOS_READ = 10, 50
# In an example, a word with one capital that is neither the keyword nor in quotes is somebody's name.
_AGENT = re.compile(r'"(?:\\.|[^"\\])*"|(?<= )(?P<name>[A-Z][a-z]+)\b')
_TOOLS = re.compile(r'(?<=\btool)s? "[^"]*"(?:(?:,| and) "[^"]*")*')


@dataclass(frozen=True)
class Cast:
    """Where none are known, the examples keep their own."""

    agents: tuple[str, ...] = ()
    """As a step must write them: a name with a space in it has quotes."""
    tools: tuple[str, ...] = ()

    def put_into(self, entry: BookEntry) -> BookEntry:
        if entry.tier == "memory":  # whose names are the scenario's own
            return entry
        negation = entry.negation and self.put_into(entry.negation)
        return replace(entry, examples=self.play(entry.examples), negation=negation)

    def play(self, examples: Iterable[str]) -> list[str]:
        """One that needs more agents than there are is left out, unless all of them do."""
        played = [self._with_tools(example) for example in examples]
        return list(dict.fromkeys(filter(None, map(self._with_agents, played)))) or played

    def _with_agents(self, example: str) -> str | None:
        step, line_end, below = example.partition("\n")
        wanted = [found["name"] for found in _AGENT.finditer(step) if found["name"]]
        parts = _share_out(wanted, self.agents)
        if self.agents and not parts.keys() >= set(wanted):
            return None
        return _AGENT.sub(lambda found: parts.get(found["name"], found[0]), step) + line_end + below

    def _with_tools(self, example: str) -> str:
        parts = _share_out(re.findall(r'"([^"]*)"', "".join(_TOOLS.findall(example))), self.tools)

        def real(names: re.Match[str]) -> str:
            return re.sub(r'"([^"]*)"', lambda name: f'"{parts.get(name[1], name[1])}"', names[0])

        return _TOOLS.sub(real, example)


def _share_out(wanted: Sequence[str], real: Sequence[str]) -> dict[str, str]:
    """A real name for each wanted one, while they last. One that is real already keeps its part."""
    made_up = dict.fromkeys(name for name in wanted if name not in real)
    spare = [name for name in real if name not in wanted]
    return dict(zip(made_up, spare, strict=False)) | {name: name for name in wanted if name in real}


def cast_of(profile: Profile, project: Project) -> Cast:
    """Those that the profile lists, and then those that its latest runs have seen."""
    agents, tools = list(profile.target.agents), list(profile.target.tools)
    for name, seen in _seen_lately(project):
        if name == profile.name:
            agents += seen.agents
            tools += seen.tools
    if Need.CHANNELS in Abilities(profile).lacks:  # so the target answers as one, whatever it is called
        agents = [*(name for name in agents if name != ASSISTANT), ASSISTANT]
    written = (name if re.fullmatch(AGENT, name, re.IGNORECASE) else f'"{name}"' for name in _usable(agents))
    return Cast(tuple(written), _usable(tools))


def _usable(names: Iterable[str]) -> tuple[str, ...]:
    """A target may call things anything, and a step cannot hold everything."""
    return tuple(dict.fromkeys(name for name in names if re.fullmatch(r"\w[\w .:/-]*", name)))


def _seen_lately(project: Project) -> Iterator[tuple[str, Cast]]:
    for folder in earlier_runs(project)[:_RUNS_READ]:
        with contextlib.suppress(BadInput, OSError):
            yield _seen_in(folder, (folder / RECORD).stat().st_mtime_ns)


@lru_cache(maxsize=_RUNS_READ)
def _seen_in(folder: Path, _changed: int) -> tuple[str, Cast]:
    """The run's profile, and who and what turned up in it."""
    run, agents, tools = read_run(folder), list[str](), list[str]()
    for result in run.scenarios[:_SCENARIOS_READ]:
        for transcript in read_transcripts(folder, result):
            agents += transcript.agents
            tools += transcript.tools
            for event in transcript.events:
                if isinstance(event, ToolCall):
                    tools.append(event.name)
                elif isinstance(event, Handover):
                    agents += [event.agent, event.to]
                elif isinstance(event, Message) and event.role is Role.AGENT:
                    agents.append(event.speaker)
    return run.profile, Cast(_usable(agents), _usable(tools))
