"""Read the conversation to capture: from a run's folder, a log, a running hub or pasted text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hubspec import recordings
from hubspec.conversation import ASSISTANT, Collaboration, Conventions, Message, Role
from hubspec.errors import BadInput, Broken
from hubspec.profiles import Profile, Project
from hubspec.results import Outcome, ScenarioInfo, ScenarioResult
from hubspec.results.record import read_run, read_transcripts, run_folder
from hubspec.scene.stage import spectate
from hubspec.targets.capabilities import Spectating
from hubspec.text.folding import fold
from hubspec.text.wording import count, nearest, suggest

_LINE = re.compile(
    r"\s*(?:\[?\d[\d:/. -]+(?:[AP]M)?\]?\s+)?\**(\w[\w .-]{0,30}?)\**:\**(?:\s+(.*)|$)", re.IGNORECASE
)
_PEOPLE = {"me", "i", "user", "you", "human", "customer"}


@dataclass(frozen=True)
class Captured:
    origin: str
    messages: Sequence[Message]
    collaboration: Collaboration | None = None
    offending: Sequence[str] = ()
    """What the failing check marked, if it comes from a run."""
    roster: Mapping[str, str] = field(default_factory=dict)

    def role_of(self, agent: str) -> str:
        """An agent's name in scenarios, so that the result runs under any profile."""
        return next((role for role, actual in self.roster.items() if actual == agent), agent)


def from_run(folder: Path, scenario: str | None, roster: Mapping[str, str]) -> Captured:
    """The scenario of that name or, with none, the only one that failed."""
    folder = run_folder(folder)
    result = _choose(read_run(folder).scenarios, scenario)
    attempts = list(zip(result.attempts, read_transcripts(folder, result), strict=True))
    attempt, transcript = next((each for each in attempts if each[0].problems), attempts[0])
    offending = [text for problem in attempt.problems for text in problem.offending]
    collaboration = next(iter(transcript.collaborations), None)
    return Captured(
        f'a run of "{result.scenario.name}"', transcript.messages, collaboration, offending, roster
    )


def from_log(path: Path, name: str | None) -> Captured:
    """The conversation with that id, or at that place, such as "line 12"."""
    entries = recordings.entries(path)
    found = [each for each in entries if name in (None, each.name)]
    found = found or [each for each in entries if each.source.endswith(f" {name}")]
    if len(found) != 1:
        close = nearest(name or "", (each.name for each in entries))
        lack = f'none is called "{name}"' if name else "one must be chosen"
        raise BadInput(
            f"{path} holds {count(len(entries), 'conversation')}, and {lack}.",
            cure=f'Give its id or its place, such as --conversation "{close or entries[0].name}".',
        )
    said = recordings.load(found[0], Conventions()).messages
    # The user of a log talks to the team as one, whoever answers.
    return Captured(
        found[0].source, [replace(each, speaker=ASSISTANT) if each.agent else each for each in said]
    )


def from_hub(
    profile: Profile, project: Project, *, channel: str | None, collaboration: str | None
) -> Captured:
    with spectate(profile, project) as scene:
        try:
            hub = scene.capability(Spectating)
        except Broken:
            raise BadInput(
                f'A target of kind "{profile.target.kind}" has no channels or collaborations to read.',
                cure="Name a hub with --profile, or capture from a text file or with --run.",
            ) from None
        if channel and not channel.startswith("collab-"):
            return Captured(
                f"the channel {channel}", list(hub.overhear(channel).read()), roster=profile.roster
            )
        watched = hub.observe(collaboration or channel or "")
        state = watched.state()
        return Captured(
            f"the collaboration {state.id[:8]}", list(watched.room.read()), state, roster=profile.roster
        )


def from_text(text: str, me: str | None, roster: Mapping[str, str]) -> Captured:
    """`Name: text` lines. Any other line continues the message above it."""
    lines = [(_LINE.fullmatch(line), line) for line in text.strip().splitlines()]
    if not lines or lines[0][0] is None:
        raise BadInput('The text should begin with a line such as "Me: hello".')
    labels = Counter(found[1] for found, _ in lines if found)
    # Inside a reply, "Note: ..." looks like a speaker too. So after the first two, only known names count.
    known = {*map(fold, [*roster, *roster.values(), "Assistant", me or ""]), *_PEOPLE}
    speakers = [name for place, name in enumerate(labels) if place < 2 or fold(name) in known]
    user = _user_among(speakers, me)
    agents = [name for name in speakers if name != user]
    renamed = {agents[0]: "Assistant"} if len(agents) == 1 and fold(agents[0]) not in known else {}
    turns: list[tuple[str, list[str]]] = []
    for found, line in lines:
        if found and found[1] in speakers:
            turns.append((found[1], [found[2] or ""]))
        else:
            turns[-1][1].append(line)
    messages = [
        Message(
            str(n), renamed.get(who, who), Role.USER if who == user else Role.AGENT, "\n".join(said).strip()
        )
        for n, (who, said) in enumerate(turns)
    ]
    return Captured("pasted text", messages, roster=roster)


def _user_among(speakers: Sequence[str], me: str | None) -> str:
    wanted = {fold(me)} if me else _PEOPLE
    if found := [name for name in speakers if fold(name) in wanted]:
        return found[0]
    if me:
        raise BadInput(f'Nobody in the text is called "{me}". {suggest(me, speakers)}')
    return speakers[0]


def _names(scenario: ScenarioInfo) -> tuple[str, ...]:
    return scenario.name, scenario.title, scenario.location


def _choose(results: Sequence[ScenarioResult], name: str | None) -> ScenarioResult:
    ran = [each for each in results if each.attempts]
    failed = [each for each in ran if each.verdict.outcome is not Outcome.PASSED]
    if name is None:
        found = failed
    else:
        named = [each for each in ran if name in _names(each.scenario)]
        found = [each for each in named if each in failed] or named
    if len(found) == 1:
        return found[0]
    if name and not found:
        raise BadInput(
            f'The run has no scenario "{name}". {suggest(name, {each.scenario.name for each in ran})}'
        )
    raise BadInput(
        f"{len(found) or 'No'} scenarios {'fit' if name else 'failed'}. Choose one with --scenario.",
        details=[f"{each.scenario.location}  {each.scenario.title}" for each in found],
    )
