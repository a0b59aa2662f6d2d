"""What was said in each of two runs, at the turn where a scenario went differently."""

from pathlib import Path
from typing import NamedTuple

from hubspec.compare.comparison import ScenarioChange, Side
from hubspec.conversation import Message, Role, Transcript, story
from hubspec.errors import BadInput
from hubspec.reports import prose
from hubspec.results import Problem
from hubspec.results.record import read_transcripts


class Exchange(NamedTuple):
    transcript: Transcript
    problems: list[Problem]
    page: Path
    turn: int

    @property
    def events(self) -> list[story.Told]:
        return [each for each in story.told(self.transcript) if each.turn == self.turn]

    def words_of(self, role: Role) -> str:
        return " ".join(each.text for each in self.events if isinstance(each, Message) and each.role is role)


def exchanges(change: ScenarioChange, before: Path, after: Path) -> tuple[Exchange, Exchange] | None:
    """None unless both runs have kept the conversation."""
    old, new = _exchange(change.before, before), _exchange(change.after, after)
    if old is None or new is None:
        return None
    turn = min(each.turn for each in [one for one in (old, new) if one.problems] or (old, new))
    return old._replace(turn=turn), new._replace(turn=turn)


def _exchange(side: Side | None, folder: Path) -> Exchange | None:
    """At the offending message, or else at the last turn, since a failure ends a conversation."""
    if side is None or not side.result.transcript:
        return None
    result, index = side.result, prose.shown_attempt(side.result)
    try:
        transcript = read_transcripts(folder, result)[index]
    except BadInput:  # run.json is enough for a comparison, and may be all that was kept
        return None
    problems, told = result.attempts[index].problems, story.told(transcript)
    parts = [(part, each.offending_in) for each in problems for part in each.offending]
    offending = [
        each
        for each in told
        if any(
            each.id == part or (isinstance(each, Message) and each.id in ids and part in each.text)
            for part, ids in parts
        )
    ]
    if not told:
        return None
    return Exchange(transcript, problems, folder / result.transcript, (offending or told[::-1])[0].turn)
