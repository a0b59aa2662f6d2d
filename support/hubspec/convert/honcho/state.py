"""What a Honcho test has set up so far: enough to notice an unknown name, or a check that cannot fail."""

from collections import Counter
from collections.abc import Collection, Sequence

from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import did_you_mean
from hubspec.scene.memory.names import mistaken_for


class State:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.peers: set[str] = set()
        self.members: dict[str, set[str]] = {}
        """By session."""
        self.listed: set[str] = set()
        """The sessions that were created with a list of their peers."""
        self.settings: dict[str | None, set[str]] = {}
        """The names of those in force, by session; the workspace's own are under None."""
        self.dreams: set[tuple[str, str]] = set()
        self.has_scope = False
        self.said: Counter[str] = Counter()
        self.longest: Counter[str] = Counter()
        """The length of each session's longest message."""
        self.is_queue_empty = True

    def note_once(self, text: str) -> None:
        if text not in self.draft.notes:
            self.draft.note(text)

    def ensure_session(self, session: str) -> None:
        if session not in self.members:
            self.draft.note(
                f'The session "{session}" is never created. Honcho makes it without a word, and so does the '
                f"next step.{did_you_mean(session, self.members)}"
            )
            self.draft.given("a session {}", session)
            self.members[session] = set()

    def add_members(self, session: str, peers: Collection[str]) -> None:
        self.members.setdefault(session, set()).update(peers)
        self.peers.update(peers)
        if peers:
            self.listed.add(session)

    def add_message(self, peer: str, session: str, text: str) -> None:
        """A speaker joins the session, with a note if it lists only others or the name looks misspelt."""
        is_misspelt = peer not in self.peers and mistaken_for(peer, self.peers)
        if is_misspelt or (session in self.listed and peer not in self.members[session]):
            self.draft.note(
                f'"{peer}" speaks in "{session}" without being one of its peers. Honcho adds it without a '
                f"word, and so does this scenario.{did_you_mean(peer, self.peers - {peer})}"
            )
        if is_misspelt:
            self.draft.given("a peer {}", gherkin.name(peer))
        self.peers.add(peer)
        self.members[session].add(peer)
        self.said[peer] += 1
        self.longest[session] = max(self.longest[session], len(text))
        self.is_queue_empty = False

    def before_read(self, *, peers: Sequence[str] = (), session: str = "") -> None:
        """Note where a read differs here from Honcho's runner: unknown names, and a queue that is busy."""
        for kind, names, known in (("peer", peers, self.peers), ("session", [session], self.members)):
            for name in names:
                if name and name not in known:
                    self.note_once(
                        f'There is no {kind} "{name}". Honcho\'s runner would read an empty memory; here '
                        f'the step is an error. Correct the name, or add: Given a {kind} "{name}".'
                        + did_you_mean(name, known)
                    )
        if not self.is_queue_empty:
            self.note_once(
                "Honcho's runner goes on without waiting for the queue. Here the step waits for it."
            )
            self.is_queue_empty = True
