"""Answer one scenario's calls from its cassette. Each recording is played once."""

import difflib
import json
from collections.abc import Iterable, Sequence

from hubspec.conversation import ToolCall
from hubspec.errors import Broken
from hubspec.models.cassettes.format import Entry, Recording
from hubspec.models.cassettes.shelf import HOW_TO_RECORD, Shelf
from hubspec.models.cassettes.steadying import rename, steady, steady_entries
from hubspec.models.exchange import Answer, Question
from hubspec.models.scripts import Reading, Script, patterns
from hubspec.text.wording import count, shorten

_SIMILAR = 0.5
"""The share of words that two messages have in common, from which one counts as the other, reworded."""

_DIFF_LINES = 6


class Player:
    def __init__(self, shelf: Shelf, key: str, script: Script) -> None:
        self.notes: list[str] = []
        self._hints = script.replay
        self._name = shelf.project.show(shelf.path(key))
        self._cassette = shelf.load(key)
        self._recorded = self._cassette.calls if self._cassette else ()
        self._unplayed = list(self._recorded)
        self._agents = {recording.agent for recording in self._recorded if recording.agent}
        self._traded: set[str] = set()
        """The agents who have spoken another's part."""
        self._drifts: set[tuple[str, ...]] = set()

    def play(self, reading: Reading, markers: Sequence[str]) -> Answer:
        """The recorded answer to this call. Raises Broken if there is none."""
        question = reading.question
        prompt = _lines(steady_entries(question.prompt, markers, self._hints.ignore), question.prompt.tools)
        message = self._nameless(steady(question.message, markers, self._hints.ignore))
        recording = max(
            (each for each in self._unplayed if self._can_answer(each, reading, message)),
            key=lambda each: (
                _lines(each.prompt, each.tools) == prompt,
                self._nameless(each.message) == message,
            ),
            default=None,
        )
        if recording is None:
            raise self._not_recorded(question)
        self._unplayed.remove(recording)
        self._note_trade(recording, question)
        if not question.background:
            self._note_drift(recording, question, prompt)
        return self._answer(recording, question, markers)

    def _can_answer(self, recording: Recording, reading: Reading, message: list[str]) -> bool:
        question, match = reading.question, reading.stage.replay
        if recording.stage != question.stage:
            return False
        if match == "any-speaker" and question.agent in {*self._agents, *question.participants}:
            return recording.agent == question.agent or recording.agent in question.participants
        if recording.agent != question.agent and not {recording.agent, question.agent} <= self._traded:
            return False
        recorded = self._nameless(recording.message)
        return recorded == message or (match != "same-message" and _similarity(recorded, message) >= _SIMILAR)

    def _answer(self, recording: Recording, question: Question, markers: Sequence[str]) -> Answer:
        if recording.reply is None:
            return Answer(hangs=True)
        own = dict(zip(self._cassette.markers if self._cassette else (), markers, strict=False))
        trade = {recording.agent: question.agent, question.agent: recording.agent}
        lines = (
            line if recording.agent == question.agent or self._keeps_names(line) else rename(line, trade)
            for line in recording.reply
        )
        calls = (
            ToolCall(call.name, json.loads(rename(json.dumps(call.arguments), own)))
            for call in recording.tool_calls
        )
        text, thinking = rename("\n".join(lines), own), "\n".join(recording.thinking)
        return Answer(text, thinking, tuple(calls), recording.cut_short, recording.status)

    def _keeps_names(self, line: str) -> bool:
        return self._hints.keep_names is not None and patterns.is_in(self._hints.keep_names, line)

    def _nameless(self, lines: Iterable[str]) -> list[str]:
        return rename("\n".join(lines), dict.fromkeys(self._agents, "<agent>")).split("\n")

    def _note_trade(self, recording: Recording, question: Question) -> None:
        if recording.agent == question.agent:
            return
        if not self._traded:
            self.notes.append(
                f"The agents spoke in another order than in the recording: {question.agent} was given "
                f"{recording.agent}'s {question.stage} turn."
            )
        self._traded |= {recording.agent, question.agent}

    def _note_drift(self, recording: Recording, question: Question, prompt: list[str]) -> None:
        if self._traded:
            # In another order every prompt differs, so only a line that the cassette has nowhere is news.
            known = {
                line for each in self._recorded for line in self._nameless(_lines(each.prompt, each.tools))
            }
            changes = tuple(f"+{line}" for line in self._nameless(prompt) if line not in known)
        else:
            diff = list(difflib.unified_diff(_lines(recording.prompt, recording.tools), prompt, n=0))[2:]
            changes = tuple(line for line in diff if line[0] in "+-")
        if not changes or changes in self._drifts:
            return
        self._drifts.add(changes)
        shown = [f"  {line[0]} {shorten(line[1:])}" for line in changes[:_DIFF_LINES]]
        if len(changes) > _DIFF_LINES:
            shown.append(f"  and {count(len(changes) - _DIFF_LINES, 'more line')}")
        self.notes.append("\n".join([f"The prompt of {question} has drifted from {self._name}:", *shown]))

    def _not_recorded(self, question: Question) -> Broken:
        if self._cassette is None:
            return Broken(f"This scenario was not recorded: there is no {self._name}.", cure=HOW_TO_RECORD)
        left = (
            f'Not played yet: {each.agent} {each.stage}, "{shorten(" ".join(each.message), 80)}"'
            for each in self._unplayed[:3]
        )
        return Broken(
            f"The target made a call that was not recorded in {self._name}: {question}.",
            details=[f'It asks: "{shorten(question.message)}"', *left],
            cure=HOW_TO_RECORD,
        )


def _lines(entries: Iterable[Entry], tools: Iterable[str]) -> list[str]:
    said = (line for entry in entries for line in (f"[{entry.role}]", *entry.lines))
    return [*said, *(f"[tool on offer] {tool}" for tool in sorted(tools))]


def _similarity(one: list[str], other: list[str]) -> float:
    return difflib.SequenceMatcher(None, " ".join(one).split(), " ".join(other).split()).quick_ratio()
