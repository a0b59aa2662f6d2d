"""The other side of a conversation: waiting for replies, and what can be said of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Passage, Quantifier, Subject
from hubspec.conversation import Kind, Message, Role
from hubspec.conversation.waiting import wait_for
from hubspec.errors import Failed
from hubspec.scene.chat import Exchange
from hubspec.scene.diagnosis import reported_error
from hubspec.text.wording import count, duration, join, shorten

if TYPE_CHECKING:
    from hubspec.scene.scene import Scene


class Replies:
    def __init__(self, scene: "Scene") -> None:
        self.expected_errors: set[str] = set()
        """The ids of the error notices that the scenario asked for."""
        self._scene = scene

    def wait(self, name: str | None = None) -> list[Message]:
        """What answers my last message: from that agent, or else from everyone addressed."""
        exchange = self._scene.chat.last
        if name:
            agent = self._scene.chat.member(name)
            return self._wait(exchange, [agent], only=agent)
        if exchange.responses is not None:
            return list(exchange.responses) or self._wait(exchange, [])
        return self._wait(exchange, self._owing(exchange))

    def wait_for_previous(self) -> None:
        """Before I go on, everyone addressed has had their say."""
        for exchange in self._scene.chat.exchanges[-1:]:
            if owing := self._owing(exchange):
                self._wait(exchange, owing)

    def final(self, name: str | None = None) -> list[Message]:
        """Like `wait`, but only once nothing more is on its way."""
        self.wait(name)
        self._scene.waiting.settle()
        return self.wait(name)

    def reply(self, name: str | None = None) -> Subject:
        return Subject(lambda: [_as_passage(self.wait(name))], self._scene.waiting.settle)

    def each(self, quantifier: Quantifier) -> Subject:
        """Every reply of the scenario."""

        def read() -> list[Passage]:
            self.wait_for_previous()
            if not (answers := self.answers()):
                raise Failed("Nobody has replied in this scenario, so there is nothing to check.")
            return [Passage(f"Reply {n} ({each.speaker})", each.text) for n, each in enumerate(answers, 1)]

        return Subject(read, self._scene.waiting.settle, quantifier)

    def answers(self) -> list[Message]:
        """All that agents have said so far, but for calls to tools without a word."""
        self._scene.read()
        messages = self._scene.transcript.messages
        self.refuse_errors(messages)
        return [each for each in messages if each.is_answer and (each.text or not each.tool_calls)]

    def refuse_errors(self, messages: Sequence[Message]) -> None:
        for message in messages:
            if message.kind is Kind.ERROR and message.id not in self.expected_errors:
                raise reported_error(message)

    def refuse_overlooked_errors(self) -> None:
        """An agent who was expected to fail may go on failing after the step that said so."""
        self._scene.read()
        messages = self._scene.transcript.messages
        failing = {each.speaker for each in messages if each.id in self.expected_errors}
        self.refuse_errors([each for each in messages if each.speaker not in failing])

    def expect_reply(self, name: str) -> None:
        if _is_empty(self.wait(name)):
            raise Failed(f"{name}'s reply is empty.")

    def expect_count(self, name: str, amount: Amount) -> None:
        agent = self._scene.chat.member(name)
        self._require_a_start(name)

        def so_far() -> int:
            return sum(each.speaker == agent and bool(each.text.strip()) for each in self.answers())

        self.wait_for_previous()
        self._scene.waiting.settle(lambda: amount.is_open and so_far() in amount)
        if so_far() not in amount:
            raise Failed(f"{name} has replied {count(so_far(), 'time')}, not {amount}.")

    def expect_speed(self, seconds: float) -> None:
        waiting = self._scene.waiting
        with waiting.at_most(None if waiting.within else seconds):  # any later is too late
            self.wait()
        if _is_empty(reply := self.final()):
            raise Failed("The reply is empty, so its speed shows nothing.")
        took = max(message.at for message in reply) - self._scene.chat.last.question.at
        if took > seconds:
            raise Failed(f"The reply took {duration(took)}, which is more than {duration(seconds)}.")

    def expect_error(self, name: str) -> None:
        scene, agent = self._scene, self._scene.chat.member(name)

        def errors() -> list[Message]:
            return [each for each in self._heard_from(agent) if each.kind is Kind.ERROR]

        found = scene.waiting.until(
            errors,
            seconds=scene.profile.timeouts.reply,
            otherwise=lambda: f"{name} reported no error",
            stuck=lambda: "it answered" if any(each.is_answer for each in self._heard_from(agent)) else None,
        )
        self.expected_errors |= {message.id for message in found}
        self._excuse(agent)

    def expect_silence(self, name: str, seconds: float | None = None) -> None:
        """For that long, or else until the target has settled."""
        scene, agent = self._scene, self._scene.chat.member(name)
        self._require_a_start(name)
        self._excuse(agent)
        self.wait_for_previous()
        if seconds is None and not (scene.take or self._sees_thinking()):
            seconds = scene.profile.timeouts.reply  # nothing would show an answer that is on its way
        if seconds is None:
            scene.waiting.settle(lambda: bool(self._heard_from(agent)))
        elif not wait_for(lambda: self._heard_from(agent), seconds, scene.pulse):
            scene.session.refresh()
        for message in self._heard_from(agent):
            self.refuse_errors([message])
            raise Failed(
                f"{name} did not stay silent:", details=[shorten(message.text)], offending=[message.text]
            )

    def _wait(self, exchange: Exchange, agents: Sequence[str], only: str | None = None) -> list[Message]:
        scene, room = self._scene, exchange.conversation.room
        missing = list(agents)

        def look() -> list[Message]:
            heard = [
                m for m in room.read() if m.reply_to == exchange.question.id and only in (None, m.speaker)
            ]
            self.refuse_errors(heard)
            answers = [message for message in heard if message.is_answer]
            missing[:] = [agent for agent in agents if agent not in {each.speaker for each in answers}]
            return [] if missing else answers

        def otherwise() -> str:
            if scene.waiting.within is None:
                room.explain_silence()
            who = f"{join(missing)} did not reply" if missing else "Nobody replied"
            return f'{who} to "{shorten(exchange.question.text, 60)}"'

        def stuck() -> str | None:
            hopeless = exchange.excused and exchange.excused >= set(missing or exchange.addressed)
            return "an earlier step found that there is no reply" if hopeless else None

        return scene.waiting.until(
            look, seconds=scene.profile.timeouts.reply, otherwise=otherwise, stuck=stuck
        )

    def _require_a_start(self, name: str) -> None:
        if not (self._scene.chat.exchanges or self._scene.team.has_job):
            raise Failed(f"Nothing has been said yet, so {name}'s silence shows nothing.")

    def _owing(self, exchange: Exchange) -> list[str]:
        return [agent for agent in exchange.addressed if agent not in exchange.excused]

    def _excuse(self, agent: str) -> None:
        for exchange in self._scene.chat.exchanges[-1:]:
            exchange.excused.add(agent)

    def _heard_from(self, agent: str) -> list[Message]:
        """Since my last action, and not as a late answer to an earlier message."""
        earlier = {exchange.question.id for exchange in self._scene.chat.exchanges[:-1]}
        return [
            message
            for message in self._scene.since_last_action()
            if message.role is Role.AGENT and message.speaker == agent and message.reply_to not in earlier
        ]

    def _sees_thinking(self) -> bool:
        chat = self._scene.chat
        return (chat.conversation.room if chat.conversation else self._scene.team.job.room).sees_thinking


def _is_empty(messages: Sequence[Message]) -> bool:
    return not any(message.text.strip() or message.tool_calls for message in messages)


def _as_passage(messages: Sequence[Message]) -> Passage:
    speakers = list(dict.fromkeys(message.speaker for message in messages))
    name = f"{speakers[0]}'s reply" if len(speakers) == 1 else f"The reply of {join(speakers)}"
    return Passage(name, "\n\n".join(message.text for message in messages))
