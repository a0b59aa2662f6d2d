"""A log's conversation on a timeline, read by the same rules as a live one."""

from dataclasses import dataclass, replace

from hubspec.conversation import (
    ASSISTANT,
    ME,
    Conventions,
    Handover,
    Kind,
    Message,
    Observer,
    Role,
    Sight,
    Source,
    Timeline,
    ToolCall,
    ToolResult,
    Transcript,
)
from hubspec.conversation.agent_names import agent_named
from hubspec.conversation.handover_tools import is_plumbing, receiver
from hubspec.errors import Unreadable
from hubspec.protocols.forms import GARBLED
from hubspec.recordings.messages import Log, Said


class Shown:
    """What a whole file shows. The lack of a call proves something only in a log that keeps calls."""

    def __init__(self) -> None:
        self.tools: dict[str, None] = {}
        self.agents: dict[str, None] = {}
        self.has_results = False

    def add(self, log: Log) -> None:
        for step in log.steps:
            if isinstance(step, ToolResult):
                self.has_results = True
            elif not step.is_mine:
                self.agents |= {step.name: None} if step.name else {}
                self.tools |= dict.fromkeys(call.name for call in step.words.tool_calls)


def replay(log: Log, shown: Shown, conventions: Conventions) -> Transcript:
    listed = [each for each in conventions.agents if each != ASSISTANT]
    agents = [*listed, *(name for name in shown.agents if not agent_named(name, listed))] or [ASSISTANT]
    player = _Player(replace(conventions, agents=agents))
    for at, step in enumerate(log.steps, 1):
        player.play(step, at)
    timeline = player.timeline
    timeline.end_turn(timeline.turn)
    # `at` only counts the log's messages, so the difference between two is no time.
    events = [replace(each, seconds=None) if isinstance(each, ToolCall) else each for each in timeline.events]
    functions = [ToolCall(name) for name in dict.fromkeys([*log.tools, *shown.tools])]
    tools = [each.name for each in functions if not (receiver(each, agents) or is_plumbing(each.name))]
    is_named = bool(shown.agents) and all(_is_named(step) for step in log.steps)
    has_transfers = any(receiver(ToolCall(name), agents) for name in shown.tools)
    has_calls = bool(shown.tools or log.tools or timeline.select(ToolCall))
    sights = {
        Sight.MESSAGES: True,
        Sight.AGENTS: is_named,
        Sight.TOOL_CALLS: has_calls,
        Sight.TOOL_ARGUMENTS: has_calls and player.has_all_arguments,
        Sight.TOOL_RESULTS: has_calls and (shown.has_results or not shown.tools) and player.has_all_results,
        Sight.HANDOVERS: is_named or has_transfers or bool(timeline.select(Handover)),
        Sight.SYSTEM_PROMPT: bool(log.system),
    }
    return Transcript(
        events,
        timeline.turns,
        [sight for sight, is_seen in sights.items() if is_seen],
        agents=agents,
        system="\n\n".join(log.system),
        tools=tools,
    )


def _is_named(step: Said | ToolResult) -> bool:
    return isinstance(step, ToolResult) or step.is_mine or bool(step.name)


@dataclass(frozen=True, slots=True)
class _Open:
    """A call without a result. Logs may give calls no id, or the same one twice, so each has one of ours."""

    theirs: str
    ours: str
    name: str


class _Player:
    def __init__(self, conventions: Conventions) -> None:
        self.timeline = Timeline()
        self.has_all_arguments = self.has_all_results = True
        self._observer = Observer(self.timeline, Source.RECORDING, conventions)
        self._question: str | None = None
        self._open: list[_Open] = []
        self._ids: set[str] = set()

    def play(self, step: Said | ToolResult, at: int) -> None:
        if isinstance(step, ToolResult):
            self._result(step, at)
        elif step.is_mine:
            self._say(step, at)
        else:
            self._answer(step, at)

    def _say(self, said: Said, at: int) -> None:
        self.timeline.end_turn(self.timeline.turn)
        self.timeline.begin_turn(said.name)
        self._question = f"m{at}"
        message = Message(self._question, ME, Role.USER, said.words.text, at=at, attachments=said.attachments)
        self.timeline.append(message, Source.RECORDING)

    def _answer(self, said: Said, at: int) -> None:
        words, turn = said.words, self.timeline.turn
        speaker = self._observer.agent(said.name) if said.name else ASSISTANT
        self._observer.at_work(speaker, turn, at)
        # An agent that goes on to speak has had the results of its calls, although the log lacks them.
        if words.text and any(self.timeline.call(each.ours) for each in self._open):
            self.has_all_results = False
        has_message = words.text or words.thinking or said.attachments or not (words.tool_calls or said.error)
        identifier = f"m{at}" if has_message else ""
        if has_message:
            message = Message(
                identifier,
                speaker,
                Role.AGENT,
                words.text,
                at=at,
                reply_to=self._question,
                thinking=words.thinking,
                whole=not words.cut_off,
                attachments=said.attachments,
            )
            self.timeline.append(message, Source.RECORDING)
        for call in words.tool_calls:
            self._call(replace(call, agent=speaker, at=at, turn=turn, message=identifier))
        if said.error:
            error = Message(
                f"e{at}", speaker, Role.AGENT, said.error, Kind.ERROR, at, reply_to=self._question
            )
            self.timeline.append(error, Source.RECORDING)

    def _call(self, call: ToolCall) -> None:
        ours = call.id
        while not ours or ours in self._ids:
            ours = f"{ours or 'call'}-{len(self._ids) + 1}"
        self._ids.add(ours)
        self._open.append(_Open(call.id, ours, call.name))
        self.has_all_arguments &= GARBLED not in call.arguments
        self._observer.call(call if ours == call.id else replace(call, id=ours))

    def _result(self, result: ToolResult, at: int) -> None:
        with_id = [each for each in self._open if result.call and each.theirs == result.call]
        without = [each for each in self._open if not (result.call and each.theirs)]
        fitting = with_id or [each for each in without if result.name in ("", each.name)]
        if not fitting:
            if not result.name:
                raise Unreadable(
                    f'A result for "{result.call or "a tool"}" follows no call that it could be of.'
                )
            self.has_all_arguments = False  # the log begins after the call
            self._call(ToolCall(result.name, id=result.call, at=at, turn=self.timeline.turn))
        call = (fitting or self._open[-1:])[0]
        self._open.remove(call)
        self._observer.result(ToolResult(call.ours, result.text, result.failed), self.timeline.turn, at)
