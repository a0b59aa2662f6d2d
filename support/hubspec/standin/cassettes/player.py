"""Answer one scenario's calls from its cassette. Each recording is played once."""

import difflib
import json
import re
from collections.abc import Iterable, Sequence

from hubspec.conversation import Tokens, ToolCall
from hubspec.errors import Broken
from hubspec.protocols.forms import ModelAnswer
from hubspec.standin.cassettes.drift import Drift, normalise, normalise_prompt, prompt_lines, rename
from hubspec.standin.cassettes.store import HOW_TO_RECORD, CassetteStore, Recording
from hubspec.standin.scripts import Question, Script, ScriptedCall, patterns
from hubspec.text.wording import count, shorten

_SIMILAR = 0.5
"""The share of words that two messages have in common, from which one counts as the other, reworded."""

_OPENING = 60
"""How many characters of a turn identify it in a later prompt, which may cut it short."""


class Player:
    def __init__(self, store: CassetteStore, key: str, script: Script) -> None:
        self.notes: list[str] = []
        self._hints = script.replay
        self._background = {stage.name for stage in script.stages if stage.background}
        self._name = store.project.show(store.path(key))
        self._cassette = store.load(key)
        self._recorded = self._cassette.calls if self._cassette else ()
        self._unplayed = list(self._recorded)
        self._agents = {recording.agent for recording in self._recorded if recording.agent}
        self._traded: set[str] = set()
        """The agents who were given another agent's recorded turn, or lost one."""
        self._turns: list[Recording] = []
        """What has been played of a team's discussion."""
        self._repeated: set[str] = set()
        """The agents who have had a turn more than was recorded."""
        self._drift = Drift(self._recorded, self._nameless)

    def play(self, reading: ScriptedCall, markers: Sequence[str]) -> ModelAnswer:
        """The recorded answer to this call. Raises Broken if there is none."""
        question = reading.question
        prompt = prompt_lines(
            normalise_prompt(question.prompt, markers, self._hints.ignore), question.prompt.tools
        )
        message = self._nameless(normalise(question.message, markers, self._hints.ignore))
        recording = max(
            (each for each in self._unplayed if self._can_answer(each, reading, message)),
            key=lambda each: (
                prompt_lines(each.prompt, each.tools) == prompt,
                self._nameless(each.message) == message,
            ),
            default=None,
        )
        if recording is None:
            return self._answer(self._extra_turn(question, message), question, markers)
        self._unplayed.remove(recording)
        self._note_trade(recording, question)
        is_turn = reading.stage.replay == "any-speaker"
        if is_turn and recording.reply:
            self._turns.append(recording)
        changes = self._drift.new_differences(
            recording,
            prompt,
            reordered=is_turn or bool(self._traded),
            same_agent=recording.agent == question.agent,
        )
        if changes and not question.background:
            self.notes.append(
                "\n".join([f"The prompt of {question} has drifted from {self._name}:", *changes])
            )
        return self._answer(recording, question, markers)

    def left_over(self) -> list[str]:
        """A note if the target stopped short of the recording, which may be why the verdict is another."""
        missed = [each for each in self._unplayed if each.reply and each.stage not in self._background]
        if not missed:
            return []
        heading = f"The target did not make {count(len(missed), 'call')} recorded in {self._name}:"
        return ["\n".join([heading, *(f"  {_describe(each)}" for each in missed[:3])])]

    def _extra_turn(self, question: Question, message: list[str]) -> Recording:
        """Whether an agent gets to answer a mention in a teammate's last words is a race inside the hub.

        So each may do that once more than was recorded. It repeats the latest turn, which adds nothing new.
        Without a mention it may be a turn that the recorded run never got to, and making it up could turn
        that run's failure into a pass.
        """
        mentioned = re.search(rf"@{re.escape(question.agent)}(?!\w)", question.message, re.IGNORECASE)
        if question.agent in self._repeated or not mentioned or not self._reacts(message, self._turns):
            raise self._not_recorded(question)
        self._repeated.add(question.agent)
        self.notes.append(
            f"{question.agent} reacted to a teammate once more than recorded, and repeated the last turn."
        )
        return self._turns[-1]

    def _reacts(self, message: list[str], turns: Iterable[Recording]) -> bool:
        """Whether the message, with names taken out, is one of these turns."""
        heard = _one_line(message)
        openings = (_one_line(self._nameless(turn.reply or ()))[:_OPENING] for turn in turns)
        return any(words and heard.startswith(words) for words in openings)

    def _can_answer(self, recording: Recording, reading: ScriptedCall, message: list[str]) -> bool:
        question, match = reading.question, reading.stage.replay
        if recording.stage != question.stage:
            return False
        recorded = self._nameless(recording.message)
        if match == "any-speaker" and question.agent in {*self._agents, *question.participants}:
            # What answered the user's feedback must not be spent on a teammate, before it is asked for.
            if self._reacts(message, self._turns) and not self._reacts(recorded, self._recorded):
                return False
            return recording.agent == question.agent or recording.agent in question.participants
        if recording.agent != question.agent and not {recording.agent, question.agent} <= self._traded:
            return False
        return recorded == message or (match != "same-message" and _similarity(recorded, message) >= _SIMILAR)

    def _answer(self, recording: Recording, question: Question, markers: Sequence[str]) -> ModelAnswer:
        if recording.reply is None:
            return ModelAnswer(hangs=True)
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
        tokens = Tokens(recording.tokens.prompt, recording.tokens.answer) if recording.tokens else None
        return ModelAnswer(text, thinking, tuple(calls), recording.cut_short, recording.status, tokens=tokens)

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

    def _not_recorded(self, question: Question) -> Broken:
        if self._cassette is None:
            return Broken(f"This scenario was not recorded: there is no {self._name}.", cure=HOW_TO_RECORD)
        left = (f"Not played yet: {_describe(each)}" for each in self._unplayed[:3])
        return Broken(
            f"The target made a call that was not recorded in {self._name}: {question}.",
            details=[f'It asks: "{shorten(question.message)}"', *left],
            cure=HOW_TO_RECORD,
        )


def _one_line(lines: Iterable[str]) -> str:
    return " ".join(" ".join(lines).split())


def _describe(recording: Recording) -> str:
    return f'{recording.agent} {recording.stage}, "{shorten(" ".join(recording.message), 80)}"'


def _similarity(one: list[str], other: list[str]) -> float:
    return difflib.SequenceMatcher(None, " ".join(one).split(), " ".join(other).split()).quick_ratio()
