"""Transcripts of an earlier format, as today's format holds them."""

from dataclasses import dataclass, field, replace

from hubspec.conversation import (
    ME,
    AnyEvent,
    Collaboration,
    Judgement,
    Kind,
    Message,
    ModelCall,
    Role,
    Sight,
    Source,
    Timeline,
    Transcript,
)


@dataclass
class TranscriptFormat1:
    """It had lists of messages and of model calls in place of a timeline."""

    messages: list[Message] = field(default_factory=list)
    collaborations: list[Collaboration] = field(default_factory=list)
    model_calls: list[ModelCall] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    artifacts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def migrated(self) -> Transcript:
        timeline = Timeline()
        for event in sorted(self._events(), key=lambda event: event.at):
            if isinstance(event, Message) and (event.speaker == ME or event.kind is Kind.TOOL_RESULT):
                timeline.end_turn(timeline.turn)
                timeline.begin_turn()
            timeline.append(event, Source.STAND_IN if isinstance(event, ModelCall) else Source.DRIVER)
        timeline.end_turn(timeline.turn)
        rest = {name: value for name, value in vars(self).items() if name not in ("messages", "model_calls")}
        is_one = len({each.agent for each in self.messages} - {""}) <= 1
        return Transcript(timeline.events, timeline.turns, self._sights(), **rest, answers_as_one=is_one)

    def _events(self) -> list[AnyEvent]:
        def message(old: Message) -> Message:
            is_result = old.role is Role.USER and "tool" in old.metadata
            return replace(old, kind=Kind.TOOL_RESULT) if is_result else old

        phases = (
            replace(change, collaboration=each.id) for each in self.collaborations for change in each.history
        )
        return [*map(message, self.messages), *self.model_calls, *phases]

    def _sights(self) -> list[Sight]:
        """Format 1 did not record what the driver could see, so infer that from what the file holds."""
        sights = [Sight.MESSAGES, Sight.TIMES]
        if any(message.tool_calls for message in self.messages):
            sights += [Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS]
        return [*sights, Sight.MODEL_CALLS] if self.model_calls else sights
