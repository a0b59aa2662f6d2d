"""The other side of a conversation: replies, silence and errors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hamcrest import has_item, has_property, less_than_or_equal_to

from hubspec.checks import Amount, Check, Evidence, Passage, Quantifier, Query, Subject, Worded
from hubspec.conversation import Kind, Message, Sight
from hubspec.errors import Broken, NothingToCheck
from hubspec.scene.core import Part
from hubspec.targets.capabilities import Drafts
from hubspec.text.wording import duration, join, shorten

NO_REPLIES = "Nobody has replied in this scenario, so there is nothing to check"


class Replies(Part):
    def wait(self, name: str | None = None) -> list[Message]:
        """What answers my last message: from that agent, or else from everyone addressed."""
        agent = name and self._cast.member(name)
        self._turns.wait_for_reply(agent)
        return self._turns.reply(agent)

    def reply(self, name: str | None = None) -> Subject:
        agent = name and self._cast.member(name)

        def read() -> list[Passage]:
            self._turns.refuse_pause(agent)
            earlier = (_as_passage([each]) for each in self._turns.said_before_tools(agent))
            return [
                *(replace(each, only_against=True) for each in earlier),
                _as_passage(self._turns.reply(agent)),
            ]

        return Subject(read, self._scopes.reply(agent))

    def each(self, quantifier: Quantifier) -> Subject:
        """Every reply of the scenario."""

        def read() -> list[Passage]:
            answers = enumerate(self._turns.answers(), 1)
            return [Passage.of(f"Reply {number} ({each.speaker})", each) for number, each in answers]

        return Subject(read, self._scopes.conversation, quantifier, missing=NO_REPLIES)

    def replies(self, name: str) -> Check:
        agent = self._cast.member(name)

        def read() -> list[Evidence[bool]]:
            self._turns.refuse_pause(agent)
            reply = self._turns.reply(agent)
            has_words = any(each.is_reply for each in reply)
            return [Evidence(f"{name}'s reply", has_words, all(each.whole for each in reply))]

        return Check(Query(read, self._scopes.reply(agent).at_once()), Worded(bool, "is there", "is empty"))

    def count(self, name: str, amount: Amount, *, recent: bool = False) -> Check:
        """In the whole scenario, or else since my last action."""
        agent = self._started_with(name)

        def read() -> list[Message]:
            messages = self._turns.without_errors(self._turns.recent()) if recent else self._turns.answers()
            return [each for each in self._turns.by(agent, messages) if each.is_reply]

        who, matcher = f"Since my last action {name}" if recent else name, amount.of("has replied", "time")
        return Check.of(who, read, self._scopes.conversation, matcher, awaited=amount.is_open)

    def speed(self, seconds: float, *, slower: bool = False) -> Check:
        """That it took at most that long; with `slower`, longer."""

        def read() -> list[Evidence[float]]:
            reply = self._turns.reply()
            times = [each.at for each in reply] + [each.at for each in self._turns.calls()]
            took = max(times, default=0) - self._turns.last.question.at
            is_whole = all(each.whole for each in reply)
            return [Evidence("The reply", took, is_whole)] if self._turns.has_substance() else []

        def fact(took: float) -> str:
            verdict = "more than" if took > seconds else "no more than"
            return f"took {duration(took)}, which is {verdict} {duration(seconds)}"

        scope = self._scopes.reply(within=None if slower else seconds)  # a later reply would fail anyway
        missing = "The reply is empty, so its speed shows nothing"
        query = Query(read, scope, sees={Sight.MESSAGES, Sight.TIMES}, missing=missing)
        quick = Check(query, Worded(less_than_or_equal_to(seconds), fact))
        return quick.negated() if slower else quick

    def silence(self, name: str, seconds: float | None = None) -> Check:
        """For that long, or else until the target has settled."""
        if seconds:
            self._target.abilities.require_live()
        agent = self._started_with(name)
        speaks = Worded(
            bool,
            "did not stay silent",
            "stayed silent",
            lasting=True,
            quote=lambda said: next(iter(said), None),
            details=lambda said: list(map(shorten, said[:1])),
        )

        def begin() -> None:
            self._turns.excuse(agent)
            self._turns.wait()

        def read() -> list[str]:
            said = [each.text for each in self._turns.without_errors(self._heard_from(agent))]
            rooms = (each for each in self._target.followed.values() if isinstance(each, Drafts))
            begun = (draft for room in rooms for draft in room.drafts if draft.is_reply)
            return [*said, *(each.text for each in self._turns.by(agent, begun))]

        return Check.of(name, read, replace(self._scopes.watch(seconds), begin=begin), speaks).negated()

    def error(self, name: str) -> Check:
        agent = self._started_with(name)
        heard = partial(self._heard_from, agent)
        scope = self._scopes.turn(lambda: "it answered" if any(each.is_answer for each in heard()) else None)
        matcher = Worded(has_item(has_property("kind", Kind.ERROR)), "reported an error", "reported no error")
        missing = f"{name} neither answered nor reported an error"
        check = Check.of(name, lambda: heard() or None, scope, matcher, missing, awaited=True)

        def accept() -> None:
            self._turns.expect_errors(heard())
            if self._turns.exchange and not self._started:
                self._turns.refuse_late([each for each in heard() if each.kind is Kind.ERROR])

        return check.then(accept)

    def thinking(self, name: str) -> Check:
        """Its negation says only that the agent is not thinking now."""
        self._target.abilities.require_live()
        agent = self._started_with(name)
        if not all(room.sees_thinking for room in self._target.followed.values()):
            raise Broken("Nothing shows who is thinking, because the hub's WebSocket is closed.")
        matcher = Worded(
            lambda busy: any(self._target.is_by(agent, each) for each in busy),
            "is thinking",
            "was not seen thinking",
        )
        return Check.of(name, self._target.session.busy, self._scopes.moment(), matcher, awaited=True)

    def reply_or_change(self, name: str) -> Check:
        agent, _ = self._cast.member(name), self._turns.last  # fails if nothing has been said

        def read() -> list[Message]:
            return self._turns.by(agent, self._turns.without_errors(self._turns.recent()))

        def excuse() -> None:
            if not any(each.is_answer for each in read()):
                self._turns.excuse(agent)

        def responded(heard: Sequence[Message]) -> bool:
            return any(each.kind is Kind.FILE_CHANGE or each.is_reply for each in heard)

        yes, no = "replied or proposed a file change", "neither replied nor proposed a file change"
        matcher = Worded(responded, yes, no, lasting=True)
        return Check.of(name, read, self._scopes.watch(), matcher, awaited=True).then(excuse)

    def _started_with(self, name: str) -> str:
        agent = self._cast.member(name)
        if not ((self._turns.exchange and not self._turns.has_moved) or self._started):
            raise NothingToCheck(f"Nothing has been said yet, so {name}'s silence shows nothing.")
        return agent

    def _heard_from(self, agent: str) -> list[Message]:
        """What the agent has said since my last action, except for late answers to earlier messages."""
        asked_in = self._turns.exchange.turn if self._turns.exchange else 0
        return [each for each in self._turns.recent(agent) if each.turn >= asked_in]


def _as_passage(messages: Sequence[Message]) -> Passage:
    speakers = list(dict.fromkeys(message.speaker for message in messages))
    name = f"{speakers[0]}'s reply" if len(speakers) == 1 else f"The reply of {join(speakers) or 'the agent'}"
    return Passage.of(name, *messages)
