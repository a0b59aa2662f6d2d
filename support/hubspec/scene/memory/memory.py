"""Telling a memory service things, and finding out what it has kept."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from hubspec.checks import Passage, Scope, Subject
from hubspec.conversation import Kind, Message, Role
from hubspec.errors import Broken
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.core import Core, Part
from hubspec.scene.memory.names import Names
from hubspec.targets.memory import Member, Memory, MemoryView, Remark, SettingValue, Window
from hubspec.text.wording import duration, quoted


class Remembering(Part):
    """A write first waits for my replies, so that no answer sees what was written after its question."""

    def __init__(self, core: Core, chat: Chatting) -> None:
        super().__init__(core)
        self._chat, self._service = chat, core.target.capability(Memory)
        self._peers, self._sessions, self._memory_scopes = Names("peer"), Names("session"), Names("scope")
        self._last_read: dict[str, str] = {}
        self._reads = 0

    def configure(self, settings: Mapping[str, SettingValue], session: str | None = None) -> None:
        self._turns.wait()
        if session:
            self._mention_session(session)
        self._service.configure(settings, session)

    def add_peer(self, name: str) -> None:
        self._turns.wait()
        self._service.add_peer(name)
        self._peers.add([name])

    def open_session(self, name: str, members: Sequence[Member] = ()) -> None:
        self._turns.wait()
        self._service.open_session(name, members)
        self._sessions.add([name])
        self._peers.add(member.peer for member in members)

    def open_scope(self, name: str, sessions: Sequence[str] = ()) -> None:
        """It waits first: a fact that is still being extracted when its session joins may miss the scope."""
        self._sessions.require(*sessions)
        self.wait()
        self._service.open_scope(name, sessions)
        self._memory_scopes.add([name])

    def post(self, remarks: Sequence[tuple[str, Remark]]) -> None:
        """Each in its session, in order."""
        self._turns.wait()
        self._peers.allow(remark.peer for _, remark in remarks)
        for session, group in groupby(remarks, key=lambda pair: pair[0]):
            self._mention_session(session)
            batch = [remark for _, remark in group]
            self._service.post(session, batch)
            self._peers.add(remark.peer for remark in batch)

    def dream(self, view: MemoryView, *, card_only: bool = False) -> None:
        self._require(view)
        self.wait()
        self._service.dream(view, card_only=card_only)

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def wait(self, seconds: float | None = None) -> None:
        """Until the service has processed all that was written. Before that, a read proves nothing."""
        backlog, limit = None, seconds or self._target.profile.timeouts.memory

        def is_clear() -> bool:
            nonlocal backlog
            return (backlog := self._service.backlog()) is None

        self._turns.wait()
        if self._waiting.expect(is_clear, limit) is not None:
            waited = duration(self._waiting.within or limit)
            raise Broken(
                f"The memory's queue had not emptied after {waited}: {backlog}.",
                cure=self._service.explain_backlog(),
            )

    def ask(
        self,
        question: str,
        view: MemoryView,
        *,
        reasoning: str | None = None,
        schema: Mapping[str, Any] | None = None,
    ) -> None:
        """The answer becomes the scene's reply."""
        self._require(view)
        self._wait_for_facts()
        room = self._service.consult(view, reasoning=reasoning, schema=schema)
        self._chat.enter(room, (view.observer,), private=True)
        self._chat.say(question)

    def memory(self, view: MemoryView, search: str | None = None) -> Subject:
        self._require(view)
        name = _name_of("memory", view) + (f' searched for "{search}"' if search else "")
        return self._subject(name, self._wait_for_facts, lambda: self._service.recall(view, search))

    def card(self, view: MemoryView) -> Subject:
        self._require(view)
        name = _name_of("card", view)
        return self._subject(name, self._wait_for_facts, lambda: "\n".join(self._service.card(view)))

    def context(self, window: Window, *, raw: bool = False) -> Subject:
        self._sessions.require(window.session)
        self._peers.require(window.about)
        self._memory_scopes.require(window.scope)

        def read() -> str:
            context = self._service.context(window)
            return json.dumps(context.raw, ensure_ascii=False, indent=2) if raw else context.text

        name = f'The {"raw " * raw}context of "{window.session}"'
        return self._subject(name, self._wait_for_facts if window.about else self.wait, read)

    def summary(self, session: str) -> Subject:
        self._sessions.require(session)
        name = f'The summary of "{session}"'
        return self._subject(name, self.wait, lambda: "\n\n".join(self._service.summaries(session)))

    def _subject(self, name: str, wait: Callable[[], None], read: Callable[[], str]) -> Subject:
        @cache
        def passages() -> list[Passage]:
            passage = Passage(name, read())
            self._show(passage)
            return [passage]

        return Subject(passages, Scope(self._target.abilities.sights, begin=wait), may_be_empty=True)

    def _show(self, passage: Passage) -> None:
        """In the transcript, unless it is as it was when last read."""
        if self._last_read.get(passage.name) != passage.text:
            self._last_read[passage.name] = passage.text
            self._reads += 1
            text = f"{passage.name}:\n{passage.text.strip() or '(empty)'}"
            self._timeline.append(Message(f"read-{self._reads}", "Memory", Role.SYSTEM, text, Kind.NOTICE))

    def _wait_for_facts(self) -> None:
        self.wait()
        self._service.require_some_fact()

    def _mention_session(self, name: str) -> None:
        if name not in self._sessions:
            self._sessions.allow([name])
            self.open_session(name)

    def _require(self, view: MemoryView) -> None:
        self._peers.require(view.observer, view.observed)
        self._sessions.require(view.session)
        self._memory_scopes.require(view.scope, *view.scopes)


def _name_of(thing: str, view: MemoryView) -> str:
    whose = "The" if view.observer == view.observed else f"{view.observer}'s"
    session = f' in "{view.session}"' if view.session else ""
    scope = f' in the scope "{view.scope}"' if view.scope else ""
    scopes = f" in the scopes {quoted(view.scopes)}" if view.scopes else ""
    return f"{whose} {thing} of {view.observed}{session}{scope}{scopes}"
