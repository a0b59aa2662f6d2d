"""The other side of a conversation: replies, silence and errors."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hamcrest import any_of, equal_to, has_item, has_property, is_not, less_than_or_equal_to
from hamcrest.core.matcher import Matcher

from hubspec.checks.amounts import Amount
from hubspec.checks.matchers import NOT_EMPTY
from hubspec.checks.queries import Evidence, Quantifier, Query
from hubspec.checks.subjects import Passage, Subject
from hubspec.checks.verifying import Check
from hubspec.checks.worded import Worded
from hubspec.conversation import Kind, Message, ToolCall
from hubspec.errors import Broken, Failed
from hubspec.scene.cast import Cast
from hubspec.scene.scopes import Scopes
from hubspec.scene.target import Target
from hubspec.scene.turns import Turns
from hubspec.text.wording import count, duration, join, shorten


class Replies:
    def __init__(self, target: Target, scopes: Scopes, turns: Turns, cast: Cast) -> None:
        self._target, self._scopes, self._turns, self._cast = target, scopes, turns, cast

    def wait(self, name: str | None = None) -> list[Message]:
        """What answers my last message: from that agent, or else from everyone addressed."""
        agent = name and self._cast.member(name)
        self._turns.wait_for_reply(agent)
        return self._turns.reply(agent)

    def reply(self, name: str | None = None) -> Subject:
        agent = name and self._cast.member(name)
        return Subject(lambda: [_as_passage(self._turns.reply(agent))], self._scopes.reply(agent))

    def each(self, quantifier: Quantifier) -> Subject:
        """Every reply of the scenario."""

        def read() -> list[Passage]:
            return [
                Passage(f"Reply {n} ({each.speaker})", each.text, each.whole)
                for n, each in enumerate(self.answers(), 1)
            ]

        missing = "Nobody has replied in this scenario, so there is nothing to check"
        return Subject(read, self._scopes.conversation, quantifier, missing=missing)

    def answers(self) -> list[Message]:
        """All that agents have said so far, but for calls to tools without a word."""
        timeline = self._target.timeline
        with_calls = {call.message for call in timeline.select(ToolCall)}
        messages = self._turns.without_errors(timeline.select(Message))
        return [each for each in messages if each.is_answer and (each.text or each.id not in with_calls)]

    def replies(self, name: str) -> Check:
        agent = self._cast.member(name)

        def read() -> list[Evidence[bool]]:
            return [
                Evidence(
                    f"{name}'s reply", self._has_substance(agent), _as_passage(self._turns.reply(agent)).whole
                )
            ]

        return Check(
            Query(read, self._scopes.reply(agent).at_once()), Worded(equal_to(True), "is there", "is empty")
        )

    def count(self, name: str, amount: Amount, *, recent: bool = False) -> Check:
        """In the whole scenario, or else since my last action."""
        agent = self._started_with(name)

        def read() -> list[Message]:
            messages = self._turns.without_errors(self._turns.recent()) if recent else self.answers()
            return [each for each in messages if each.speaker == agent and each.is_reply]

        query = Query.one(f"Since my last action {name}" if recent else name, read, self._scopes.conversation)
        return Check(query, amount.of(lambda found: f"has replied {count(found, 'time')}"), amount.is_open)

    def speed(self, seconds: float, *, slower: bool = False) -> Check:
        """That it took at most that long; with `slower`, longer."""

        def read() -> list[Evidence[float]]:
            reply = self._turns.reply()
            times = [each.at for each in reply] + [each.at for each in self._turns.calls()]
            took = max(times, default=0) - self._turns.last.question.at
            return [Evidence("The reply", took, _as_passage(reply).whole)] if self._has_substance() else []

        def took(verdict: str) -> Callable[[float], str]:
            return lambda taken: f"took {duration(taken)}, which is {verdict} {duration(seconds)}"

        scope = self._scopes.reply(within=None if slower else seconds)  # any later is too late
        query = Query(read, scope, missing="The reply is empty, so its speed shows nothing")
        quick = Check(query, Worded(less_than_or_equal_to(seconds), took("no more than"), took("more than")))
        return quick.negated() if slower else quick

    def silence(self, name: str, seconds: float | None = None) -> Check:
        """For that long, or else until the target has settled."""
        agent = self._started_with(name)
        speaks = Worded(
            NOT_EMPTY,
            "did not stay silent",
            "stayed silent",
            lasting=True,
            quote=lambda said: said[0].text if said else None,
            details=lambda said: [shorten(each.text) for each in said[:1]],
        )

        def begin() -> None:
            self._turns.excuse(agent)
            self._turns.wait()

        scope = replace(self._scopes.watch(seconds), begin=begin)
        return Check(
            Query.one(name, lambda: self._turns.without_errors(self._heard_from(agent)), scope),
            is_not(speaks),
        )

    def error(self, name: str) -> Check:
        agent = self._started_with(name)

        def expected() -> None:
            if errors := {each.id for each in self._heard_from(agent) if each.kind is Kind.ERROR}:
                self._turns.expected_errors |= errors
                self._turns.excuse(agent)

        scope = self._scopes.turn(
            lambda: "it answered" if any(each.is_answer for each in self._heard_from(agent)) else None
        )
        query = Query.one(
            name,
            lambda: self._heard_from(agent) or None,
            scope,
            f"{name} neither answered nor reported an error",
        )
        matcher = Worded(has_item(has_property("kind", Kind.ERROR)), "reported an error", "reported no error")
        return Check(query, matcher, awaited=True, afterwards=expected)

    def thinking(self, name: str) -> Check:
        """Its negation is about this moment."""
        agent = self._started_with(name)
        if not all(room.sees_thinking for room in self._target.followed.values()):
            raise Broken("Nothing shows who is thinking, because the hub's WebSocket is closed.")
        query = Query.one(name, self._target.session.busy, self._scopes.moment())
        return Check(query, Worded(has_item(agent), "is thinking", "was not seen thinking"), awaited=True)

    def reply_or_change(self, name: str) -> Check:
        agent, _ = self._cast.member(name), self._turns.last

        def read() -> list[Message]:
            return [each for each in self._turns.without_errors(self._turns.recent()) if each.agent == agent]

        def excuse() -> None:
            if not any(each.is_answer for each in read()):
                self._turns.excuse(agent)

        responds: Matcher[Any] = has_item(
            any_of(has_property("kind", Kind.FILE_CHANGE), has_property("is_reply", True))
        )
        matcher = Worded(
            responds,
            "replied or proposed a file change",
            "neither replied nor proposed a file change",
            lasting=True,
        )
        return Check(Query.one(name, read, self._scopes.watch()), matcher, awaited=True, afterwards=excuse)

    def _has_substance(self, agent: str | None = None) -> bool:
        return any(each.text.strip() for each in self._turns.reply(agent)) or bool(self._turns.calls(agent))

    def _started_with(self, name: str) -> str:
        agent = self._cast.member(name)
        if not self._scopes.has_begun:
            raise Failed(f"Nothing has been said yet, so {name}'s silence shows nothing.")
        return agent

    def _heard_from(self, agent: str) -> list[Message]:
        """Since my last action, and not as a late answer to an earlier message than my last."""
        asked_in = self._turns.exchange.turn if self._turns.exchange else 0
        return [each for each in self._turns.recent(agent) if each.turn >= asked_in]


def _as_passage(messages: Sequence[Message]) -> Passage:
    speakers = list(dict.fromkeys(message.speaker for message in messages))
    name = f"{speakers[0]}'s reply" if len(speakers) == 1 else f"The reply of {join(speakers) or 'the agent'}"
    return Passage(name, "\n\n".join(each.text for each in messages), all(each.whole for each in messages))
