"""Giving a memory service something to remember."""

from collections.abc import Sequence
from functools import partial

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.memory import rows
from hubspec.targets.memory import Member, MemoryView, Remark, SettingValue
from hubspec.vocabulary import Table, columns, given, pairs, parameter, when
from hubspec.vocabulary.parameters import NAME, QUOTE, Quotes

MEMORY = [Need.MEMORY]


def _value(token: str, quotes: Quotes) -> SettingValue:
    return quotes.text(token) if token.startswith('"') else rows.setting_value(token)


def _settings(table: Table) -> dict[str, SettingValue]:
    return {name: rows.setting_value(cell) for name, cell in pairs(table).items()}


def _members(table: Table) -> list[Member]:
    return rows.members(columns("peer", optional=("observed", "observes"))(table))


def _remarks(table: Table) -> list[Remark]:
    return list(map(rows.remark, columns(*rows.REQUIRED, optional=rows.OPTIONAL)(table)))


parameter("peer", NAME, lambda token, quotes: quotes.name(token))
parameter("memory_value", rf"on|off|unset|\d+|{QUOTE}", _value)
parameter("messages_file", vet=partial(rows.remarks_in, session="any"))
parameter("sessions_file", vet=rows.remarks_in)


@given("the setting {string} is {memory_value}", needs=MEMORY)
def set_for_workspace(scene: Scene, name: str, value: SettingValue) -> None:
    """For the whole workspace, from here on: on, off, a number, quoted text, or unset.

    Given the setting "reasoning.enabled" is off
    """
    scene.memory.configure({name: value})


@given("the setting {string} is {memory_value} in {string}", needs=MEMORY)
def set_for_session(scene: Scene, name: str, value: SettingValue, session: str) -> None:
    """For one session, where it beats the workspace's.

    Given the setting "reasoning.enabled" is on in "job"
    """
    scene.memory.configure({name: value}, session)


@given("these memory settings:", needs=MEMORY, table=_settings)
def set_several(scene: Scene, settings: dict[str, SettingValue]) -> None:
    """Several of the workspace's settings at once.

    Given these memory settings:
      | setting          | value |
      | summary.enabled  | off   |
      | peer_card.create | off   |
    """
    scene.memory.configure(settings)


@given("these memory settings in {string}:", needs=MEMORY, table=_settings)
def set_several_for_session(scene: Scene, session: str, settings: dict[str, SettingValue]) -> None:
    """Several of a session's settings at once.

    Given these memory settings in "job":
      | setting                            | value |
      | summary.messages_per_short_summary | 10    |
      | summary.messages_per_long_summary  | 20    |
    """
    scene.memory.configure(settings, session)


@given("a peer {peer}", needs=MEMORY)
def add_peer(scene: Scene, peer: str) -> None:
    """Someone who is in no session yet. Any other peer is introduced by a session or by speaking.

    Given a peer Dana
    """
    scene.memory.add_peer(peer)


@given("a session {string}", needs=MEMORY)
def open_session(scene: Scene, session: str) -> None:
    """A conversation whose members join by speaking. They are observed, and do not observe each other.

    Given a session "job"
    """
    scene.memory.open_session(session)


@given("a session {string} with:", needs=MEMORY, table=_members)
def open_session_with(scene: Scene, session: str, members: list[Member]) -> None:
    """Facts are drawn from a peer who is `observed`; one who `observes` keeps its own memory of the others.

    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Bob   | no       | yes      |
    """
    scene.memory.open_session(session, members)


@given("each session in {sessions_file} has:", needs=MEMORY, table=_members)
def open_sessions(scene: Scene, file: str, members: list[Member]) -> None:
    """The same members for every session that a file of messages names.

    Given each session in "memory/allotment.csv" has:
      | peer  | observed | observes |
      | Alice | yes      | no       |
      | Bob   | no       | yes      |
    """
    for session in dict(rows.remarks_in(file, scene.project)):
        scene.memory.open_session(session, members)


@given("a scope {string}", needs=MEMORY)
def open_scope(scene: Scene, scope: str) -> None:
    """A scope with no sessions yet.

    Given a scope "work"
    """
    scene.memory.open_scope(scope)


@given("a scope {string} with the session(s) {and_list}", needs=MEMORY)
def open_scope_with(scene: Scene, scope: str, sessions: Sequence[str]) -> None:
    """A group of sessions to which a read can be confined. Said again, it adds sessions.

    Given a scope "work" with the sessions "job" and "standup"
    """
    scene.memory.open_scope(scope, sessions)


@when("{peer} says {string} in {string}", needs=MEMORY)
def says(scene: Scene, peer: str, text: str, session: str) -> None:
    """One message. A new peer or session is made on the way, unless its name looks like a slip for another.

    When Alice says "I ship compilers" in "job"
    """
    scene.memory.post([(session, Remark(peer, text))])


@when("these messages are posted in {string}:", needs=MEMORY, table=_remarks)
def post_table(scene: Scene, session: str, remarks: list[Remark]) -> None:
    """Optional columns give a message's `time`, and its own `reasoning` (on or off) and `instructions`.

    When these messages are posted in "job":
      | peer  | message          | time             | reasoning |
      | Alice | I ship compilers | 2024-03-04 08:30 |           |
      | Alice | Off the record   | 2024-03-04 08:31 | off       |
    """
    scene.memory.post([(session, remark) for remark in remarks])


@when("these messages are posted in {string} from {messages_file}", needs=MEMORY)
def post_file(scene: Scene, session: str, file: str) -> None:
    """CSV, TSV, xlsx or JSON lines with the columns of that table, in fixtures/ or beside the feature.

    When these messages are posted in "garden" from "memory/allotment.csv"
    """
    scene.memory.post(rows.remarks_in(file, scene.project, session=session))


@when("these messages are posted from {sessions_file}", needs=MEMORY)
def post_sessions(scene: Scene, file: str) -> None:
    """Each in the session that its `session` column names.

    When these messages are posted from "memory/allotment.csv"
    """
    scene.memory.post(rows.remarks_in(file, scene.project))


@when("{peer} dreams about {peer}", needs=MEMORY)
def dreams(scene: Scene, observer: str, observed: str) -> None:
    """Once the queue is empty, the service thinks over what the one knows of the other, and writes a card.

    When Bob dreams about Alice
    """
    scene.memory.dream(MemoryView(observer, observed))


@when("{peer} dreams about {peer} in {string}", needs=MEMORY)
def dreams_in(scene: Scene, observer: str, observed: str, session: str) -> None:
    """A dream that is about one session.

    When Bob dreams about Alice in "job"
    """
    scene.memory.dream(MemoryView(observer, observed, session))


@when("{peer}'s card of {peer} is refreshed", needs=MEMORY)
def refresh_card(scene: Scene, observer: str, observed: str) -> None:
    """A dream that writes the card and concludes nothing.

    When Bob's card of Alice is refreshed
    """
    scene.memory.dream(MemoryView(observer, observed), card_only=True)


@when("I wait for the queue", needs=MEMORY)
def wait(scene: Scene) -> None:
    """Until the service has worked through all that was posted. Reads, questions and dreams do so too.

    When I wait for the queue
    """
    scene.memory.wait()


@when("I wait up to {duration} for the queue", needs=MEMORY)
def wait_up_to(scene: Scene, seconds: float) -> None:
    """With this limit in place of the profile's `timeouts.memory`.

    When I wait up to 10 minutes for the queue
    """
    scene.memory.wait(seconds)


@when("the memory is left alone for {duration}", needs=MEMORY)
def pause(scene: Scene, seconds: float) -> None:
    """For what a service does on a timer, such as dreaming when idle. Waiting for the queue does not need it.

    When the memory is left alone for 30 seconds
    """
    scene.memory.pause(seconds)
