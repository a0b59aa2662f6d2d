"""My actions, each of which begins a turn, and the replies that a message of mine is owed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from hubspec.conversation import (
    Approval,
    Handover,
    Kind,
    Message,
    ModelCall,
    Role,
    ToolCall,
    TurnState,
)
from hubspec.errors import BadInput, Failed, NothingToCheck
from hubspec.scene.late_givens import Preparation
from hubspec.scene.refusals import Refusals
from hubspec.scene.target import Target
from hubspec.scene.waiting import Waiting
from hubspec.targets.capabilities import Room, Setting
from hubspec.text.wording import duration, join, shorten


class After(Enum):
    """What an action waits for."""

    NOTHING = auto()
    REPLIES = auto()
    """Everyone whom I last addressed has had their say."""
    QUIET = auto()
    """And the target has settled."""


@dataclass
class Exchange:
    """One message of mine, and who owes it an answer."""

    room: Room
    question: Message
    addressed: Sequence[str]
    turn: int
    setting: Setting = field(default_factory=Setting)
    responses: Sequence[Message] | None = None
    """For a command: what the target itself answered."""
    excused: set[str] = field(default_factory=set)
    """Those whose silence or error the scenario has said that it expects."""

    @property
    def owing(self) -> list[str]:
        return [agent for agent in self.addressed if agent not in self.excused]


class Turns:
    def __init__(self, target: Target, waiting: Waiting) -> None:
        self.exchange: Exchange | None = None
        """The last one whose message the target accepted."""
        self._exchanges: list[Exchange] = []
        self.expected_errors: set[str] = set()
        """The ids of the error notices that the scenario asked for."""
        self.conversation = 0
        """The number of the one that I am in."""
        self.is_for_a_rule = False
        self.before_each: list[Callable[[], None]] = []
        self.has_waited = True
        """Whether my last message waited for the reply to the one before."""
        self.refusals = Refusals()
        self.preparation = Preparation("the action that it is meant for")
        self._target, self._timeline, self._waiting = target, target.timeline, waiting
        self._undelivered = self.has_moved = False
        """Whether I have entered another conversation, and not yet spoken there."""

    @property
    def last(self) -> Exchange:
        if self.is_for_a_rule:
            raise BadInput(
                "A rule is about a whole conversation, but this step looks only at my last message.",
                cure='Use a wording with "every reply", "has been called", "never" or "only ever".',
            )
        if self._undelivered:
            raise NothingToCheck("My last message was refused, so there is no reply to check.")
        if self.exchange is None or self.has_moved:
            where = "in the new conversation" if self.exchange else "yet"
            raise NothingToCheck(f"Nothing has been said {where}, so there is no reply to check.")
        return self.exchange

    @property
    def present(self) -> int:
        """The turn of my last action. What I return for a tool goes on with the turn that called it."""
        if self.exchange is None:
            return self._timeline.turn
        said = (each.turn for each in self._exchanges if each.question.kind is not Kind.TOOL_RESULT)
        return max(said, default=self.last.turn)

    @property
    def waiting_approvals(self) -> list[Approval]:
        turn = self.exchange.turn if self.exchange else 0
        return [
            each for each in self._timeline.select(Approval) if each.turn == turn and each.approved is None
        ]

    def wait(self, until: After = After.REPLIES, *, to_move_on: bool = False) -> None:
        """A turn that ended without a word leaves a check nothing to read, but I may move on from it."""
        if until is not After.NOTHING and self.exchange and self.exchange.owing:
            self._wait_for_answers(self.exchange, self.exchange.owing, may_be_silent=to_move_on)
        if until is After.QUIET:
            self._waiting.settle()

    def begin(self, after: After = After.REPLIES) -> None:
        """Call it before doing anything to the target: later checks count from here."""
        self.wait(after, to_move_on=True)
        self._target.read()
        for callback in self.before_each:
            callback()
        self.refusals.forget()
        self.preparation.use()
        self.end()
        self._timeline.begin_turn(self._target.user, self.conversation)
        self._target.pulse.beat()

    def end(self) -> None:
        """A hub never says that a turn is done, so its turn ends when I move on."""
        if self._target.has_begun and self._target.session.speaks_unasked:
            self._timeline.end_turn(self._timeline.turn)

    def send(
        self, room: Room, addressed: Sequence[str], send: Callable[[], Message], after: After = After.REPLIES
    ) -> Exchange:
        self.begin(after)
        self._undelivered = True  # and stays so if `I try to` swallows a refusal
        self.has_waited = after is not After.NOTHING
        self.exchange = Exchange(room, send(), addressed, self._timeline.turn)
        self._timeline.turns[-1].addressed = tuple(addressed)
        self._target.followed["my last message"] = room
        self._exchanges.append(self.exchange)
        self._undelivered = self.has_moved = False
        return self.exchange

    def restore(self, room: Room) -> None:
        """Take up the messages of mine that a recording has brought onto the timeline."""
        known = self.exchange.turn if self.exchange else 0
        messages = [each for each in self._timeline.select(Message) if each.turn > known]
        for turn, question in {each.turn: each for each in messages if each.role is Role.USER}.items():
            self.exchange = Exchange(room, question, self._timeline.turns[turn - 1].addressed, turn)
            if question.text.startswith("/") and not self._target.session.answers_as_one:
                self.exchange.responses = [m for m in messages if m.turn == turn and m.role is Role.SYSTEM]
            self._exchanges.append(self.exchange)

    def excuse(self, *agents: str) -> None:
        if self.exchange:
            self.exchange.excused.update(agents)

    def expect_errors(self, messages: Iterable[Message]) -> None:
        """The errors among these no longer fail the scenario, and their agents owe no reply."""
        for each in messages:
            if each.kind is Kind.ERROR:
                self.expected_errors.add(each.id)
                is_for_all = self.exchange and self._target.session.answers_as_one
                self.excuse(each.speaker, *(self.last.addressed if is_for_all else ()))

    def wait_for_reply(self, agent: str | None = None) -> None:
        """To my last message: from that agent, or else from everyone addressed."""
        if agent or not self.last.responses:
            self._wait_for_answers(self.last, [agent] if agent else self.last.owing, agent)

    def refuse_pause(self, agent: str | None) -> None:
        """A turn that waits for me before anyone has spoken has no reply yet."""
        if (waiting := self.waiting_approvals) and not any(each.is_reply for each in self.reply(agent)):
            about = (
                f'the tool "{waiting[0].tool}"' if waiting[0].tool else f'"{shorten(waiting[0].asked, 80)}"'
            )
            raise NothingToCheck(
                f"There is no reply yet, because the target waits for my approval of {about}.",
                cure='Answer it first, with "I approve the request" or "I decline the request".',
            )

    def reply(self, agent: str | None = None) -> list[Message]:
        """What there is of it so far."""
        responses = self.last.responses
        return list(responses) if responses and not agent else self._answers(self.last, agent)

    def refuse_late(self, answers: Sequence[Message]) -> None:
        """A step's `within` counts from my message, also when an earlier step has done the waiting."""
        limit = self._waiting.within
        # After a step about an agent's silence, the limit is for what follows that.
        answers = [
            each for each in answers if each.kind is Kind.ERROR or each.speaker not in self.last.excused
        ]
        if limit is None or not answers:
            return
        if self._target.session.speaks_unasked:  # there, a step waits only for each agent's first message
            answers = list({each.speaker: each for each in reversed(answers)}.values())
        slowest = max(answers, key=lambda each: each.at)
        if (took := slowest.at - self.last.question.at) > limit:
            raise Failed(
                f"{slowest.speaker} did not answer within {duration(limit)}: it took {duration(took)}."
            )

    def calls(self, agent: str | None = None) -> list[ToolCall]:
        """Those that my last action has led to."""
        made = (each for each in self._timeline.select(ToolCall) if each.was_made)
        return [each for each in made if each.turn >= self.present and self._target.is_by(agent, each.agent)]

    def said_before_tools(self, agent: str | None = None) -> list[Message]:
        """What answered my last message before I returned a tool's result."""
        earlier = (each for each in self._exchanges if self.present <= each.turn < self.last.turn)
        return [message for each in earlier for message in self._answers(each, agent) if message.is_reply]

    def has_substance(self, agent: str | None = None) -> bool:
        """Whether the reply has words or tool calls. One with neither is no evidence."""
        return any(each.is_reply for each in self.reply(agent)) or bool(self.calls(agent))

    def answers(self) -> list[Message]:
        """All that agents have said in the scenario, except for messages that only carry calls or buttons."""
        with_calls = {call.message for call in self._timeline.select(ToolCall)}
        messages = self.without_errors(self._timeline.select(Message))
        answers = [each for each in messages if each.is_answer]
        if self.is_for_a_rule:  # it meets every kind of turn, so only one that ends without words is blank
            asked = (each.turn for each in self._timeline.select(Approval))
            excused = {*asked, *(each.turn for each in answers if each.is_reply)}
            answers = [each for each in answers if each.is_reply or each.turn not in excused]
        return [each for each in answers if each.text or not (each.id in with_calls or each.buttons)]

    def recent(self, agent: str | None = None) -> list[Message]:
        """Since my last action."""
        messages = self._timeline.select(Message, since_last_action=True)
        return self.by(agent, messages)

    def by(self, agent: str | None, messages: Iterable[Message]) -> list[Message]:
        """Raises Broken if one of them may be that agent's, and nothing shows whether it is."""
        if agent is None:
            return list(messages)
        found = [each for each in messages if each.agent and self._target.may_be(agent, each.agent)]
        if not all(self._target.is_by(agent, each.agent) for each in found):
            raise self._target.unknown_agent()
        return found

    def without_errors(self, messages: Iterable[Message]) -> list[Message]:
        """The same messages. Raises Failed if one is an error that no step has expected."""
        messages = list(messages)
        for each in messages:
            if each.kind is Kind.ERROR and each.id not in self.expected_errors:
                raise NothingToCheck(
                    f"{each.speaker} reported an error instead of answering:",
                    details=[shorten(each.text, 300)],
                    cure=each.cure,
                    offending=[each.text],
                )
        return messages

    def finish(self, *, has_team: bool = False) -> None:
        """Fail on any error that no step expected, unless its agent was already expected to fail."""
        if self._target.has_begun:
            if not self._target.session.speaks_unasked:
                self.wait(to_move_on=True)
            # No step asked for these answers, so only an error among them counts, and silence does not.
            patience = self._target.profile.timeouts.reply
            self._waiting.expect(lambda: not self._is_answer_due(has_team), patience, lambda: "")
        self._target.read()
        messages = self._timeline.select(Message)
        failing = {each.speaker for each in messages if each.id in self.expected_errors}
        self.without_errors(each for each in messages if each.speaker not in failing)

    def _is_answer_due(self, has_team: bool) -> bool:
        """To any message of mine, or about a model's failure. A team that is at work is left to it."""
        messages = self._timeline.select(Message)
        heard = {(each.reply_to, each.speaker) for each in messages}
        owed = [(each.question.id, agent) for each in self._exchanges for agent in each.owing]
        has_failed = any(call.error and not call.background for call in self._timeline.select(ModelCall))
        return (
            not heard.issuperset(owed)
            or (has_failed and not any(each.kind is Kind.ERROR for each in messages))
            or bool(self.exchange and not has_team and set(self._waiting.busy()) - self.exchange.excused)
        )

    def _answers(self, exchange: Exchange, agent: str | None) -> list[Message]:
        heard = (each for each in self._timeline.select(Message) if each.reply_to == exchange.question.id)
        if self._target.session.answers_as_one:  # an error ends the turn, whoever reports it
            return self.by(agent, (each for each in self.without_errors(heard) if each.is_answer))
        return [each for each in self.without_errors(self.by(agent, heard)) if each.is_answer]

    def _wait_for_answers(
        self,
        exchange: Exchange,
        agents: Sequence[str],
        only: str | None = None,
        *,
        may_be_silent: bool = False,
    ) -> None:
        session, turn = self._target.session, self._timeline.turns[exchange.turn - 1]

        def missing() -> list[str]:
            heard = self._answers(exchange, only)
            return [
                agent
                for agent in agents
                if not any(self._target.is_by(agent, each.speaker) for each in heard)
            ]

        def is_done() -> bool:
            return not session.speaks_unasked and turn.state is not TurnState.RUNNING

        def are_in() -> bool:
            answers = self._answers(exchange, only)
            if is_done() and not (session.answers_as_one or may_be_silent) and missing():
                return False
            if is_done():  # the target says so, and it does not matter who spoke
                acts = (each for each in self._acts() if self._target.is_by(only, each.agent))
                return may_be_silent or bool(answers) or any(each.turn == turn.number for each in acts)
            return bool(answers) and not missing() and (session.speaks_unasked or not session.busy())

        def at_rest() -> str | None:
            if exchange.excused and exchange.excused >= set(missing() or exchange.addressed):
                return "an earlier step found that there is no reply"
            others = join(dict.fromkeys(each.speaker for each in self._answers(exchange, None)))
            return (
                (f"only {others} did" if others else "its turn ended without a word") if is_done() else None
            )

        if (ending := self._waiting.expect(are_in, self._target.profile.timeouts.reply, at_rest)) is not None:
            if self._waiting.within is None:
                exchange.room.explain_silence()
            who = f"{join(missing())} did not reply" if missing() else "Nobody replied"
            raise NothingToCheck(f'{who} to "{shorten(exchange.question.text, 60)}"{ending}.')

    def _acts(self) -> list[ToolCall | Approval | Handover]:
        return [each for each in self._timeline.events if isinstance(each, ToolCall | Approval | Handover)]
