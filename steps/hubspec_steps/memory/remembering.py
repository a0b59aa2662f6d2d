"""Giving a memory service something to remember."""

from collections.abc import Sequence
from functools import partial

from hubspec.scene import Scene
from hubspec.scene.memory import rows
from hubspec.targets.memory import Member, MemoryView, Remark, SettingValue
from hubspec.vocabulary import Table, columns, given, optional, pairs, parameter, when
from hubspec.vocabulary.parameters import QUOTE, Quotes
from hubspec_steps.needs import MEMORY


def _value(token: str, quotes: Quotes) -> SettingValue:
    return quotes.text(token) if token.startswith('"') else rows.setting_value(token)


def _settings(table: Table) -> dict[str, SettingValue]:
    return {name: rows.setting_value(cell) for name, cell in pairs(table).items()}


def _members(table: Table) -> list[Member]:
    return rows.members(columns("peer", optional=("observed", "observes"))(table))


def _remarks(table: Table) -> list[Remark]:
    return list(map(rows.remark, columns(*rows.REQUIRED, optional=rows.OPTIONAL)(table)))


parameter("memory_value", rf"on|off|unset|\d+|{QUOTE}", _value, reads='on/off/unset/N/"text"')
parameter("messages_file", vet=partial(rows.remarks_in, session="any"), reads='"file"')
parameter("sessions_file", vet=rows.remarks_in, reads='"file"')
optional("in_session", "in {session_name}")
optional("with_sessions", "with the session(s) {and_list}", absent=())
optional("up_to", "up to {duration}")


@given("the setting {string} is {memory_value}{in_session}", needs=MEMORY)
def set_one(scene: Scene, name: str, value: SettingValue, session: str | None) -> None:
    """Change a setting of the memory service from here on. One for a session overrides the general one there.

    Given the setting "reasoning.enabled" is off
    Given the setting "reasoning.enabled" is on in "job"
    """
    scene.memory.configure({name: value}, session)


@given("these memory settings{in_session}:", needs=MEMORY, table=_settings)
def set_several(scene: Scene, session: str | None, settings: dict[str, SettingValue]) -> None:
    """Change several settings at once, for every session or for one.

    Given these memory settings:
      | setting          | value |
      | summary.enabled  | off   |
      | peer_card.create | off   |
    Given these memory settings in "job":
      | setting                            | value |
      | summary.messages_per_short_summary | 10    |
      | summary.messages_per_long_summary  | 20    |
    """
    scene.memory.configure(settings, session)


@given("a peer {peer}", needs=MEMORY)
def add_peer(scene: Scene, peer: str) -> None:
    """A peer is a person or an agent. One who is in a session, or who speaks, needs no such step.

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


@given("a scope {string}{with_sessions}", needs=MEMORY)
def open_scope(scene: Scene, scope: str, sessions: Sequence[str]) -> None:
    """A named group of sessions to which a question can be confined. Said again, it adds sessions.

    Given a scope "work"
    Given a scope "work" with the sessions "job" and "standup"
    """
    scene.memory.open_scope(scope, sessions)


@when("{peer} says {string} in {session_name}", needs=MEMORY)
def says(scene: Scene, peer: str, text: str, session: str) -> None:
    """Post one message. A new peer or session is made for it, unless the name looks like a typing slip.

    When Alice says "I ship compilers" in "job"
    """
    scene.memory.post([(session, Remark(peer, text))])


@when("these messages are posted in {session_name}:", needs=MEMORY, table=_remarks)
def post_table(scene: Scene, session: str, remarks: list[Remark]) -> None:
    """Post several. Optional columns give a message's `time`, `reasoning` (on or off) and `instructions`.

    When these messages are posted in "job":
      | peer  | message          | time             | reasoning |
      | Alice | I ship compilers | 2024-03-04 08:30 |           |
      | Alice | Off the record   | 2024-03-04 08:31 | off       |
    """
    scene.memory.post([(session, remark) for remark in remarks])


@when("these messages are posted in {session_name} from {messages_file}", needs=MEMORY)
def post_file(scene: Scene, session: str, file: str) -> None:
    """From a CSV, TSV, xlsx or JSON lines file in fixtures/ or beside the feature, with the same columns.

    When these messages are posted in "garden" from "memory/allotment.csv"
    """
    scene.memory.post(rows.remarks_in(file, scene.project, session=session))


@when("these messages are posted from {sessions_file}", needs=MEMORY)
def post_sessions(scene: Scene, file: str) -> None:
    """Post each message of the file in the session that its `session` column names.

    When these messages are posted from "memory/allotment.csv"
    """
    scene.memory.post(rows.remarks_in(file, scene.project))


@when("{peer} dreams about {peer}{in_session}", needs=MEMORY)
def dreams(scene: Scene, observer: str, observed: str, session: str | None) -> None:
    """The service thinks over what the first peer knows of the second, or only what was said in one session,
    and writes a card about them.

    When Bob dreams about Alice
    When Bob dreams about Alice in "job"
    """
    scene.memory.dream(MemoryView(observer, observed, session))


@when("{peer}'s card of {peer} is refreshed", needs=MEMORY)
def refresh_card(scene: Scene, observer: str, observed: str) -> None:
    """The service writes the card again, as in a dream, but draws no new conclusions.

    When Bob's card of Alice is refreshed
    """
    scene.memory.dream(MemoryView(observer, observed), card_only=True)


@when("I wait{up_to} for the queue", needs=MEMORY)
def wait(scene: Scene, seconds: float | None) -> None:
    """Wait until the service has worked through all messages. Checks, questions and dreams do so too. `up to`
    takes the place of the profile's `timeouts.memory`.

    When I wait for the queue
    When I wait up to 10 minutes for the queue
    """
    scene.memory.wait(seconds)


@when("the memory is left alone for {duration}", needs=MEMORY)
def pause(scene: Scene, seconds: float) -> None:
    """Let time pass, for what a service does on a timer, such as dreaming when idle.

    When the memory is left alone for 30 seconds
    """
    scene.memory.pause(seconds)
