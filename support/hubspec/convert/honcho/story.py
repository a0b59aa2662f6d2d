"""What a Honcho test has set up so far: enough to tell a name that is new, or a check that cannot fail."""

from collections import Counter
from collections.abc import Sequence

from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.scene.memory.names import mistaken_for
from hubspec.text.wording import nearest


class Story:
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
        self.is_settled = True

    def note_once(self, text: str) -> None:
        if text not in self.draft.notes:
            self.draft.note(text)

    def write_to(self, session: str) -> None:
        if session not in self.members:
            self.draft.note(
                f'The session "{session}" is never created. Honcho makes it without a word, and so does the '
                f"next step.{_guess(session, list(self.members))}"
            )
            self.draft.given("a session {}", session)
            self.members[session] = set()

    def hear(self, peer: str, session: str, text: str) -> None:
        """Speaking is the usual way to join a session that lists nobody."""
        is_slip = peer not in self.peers and mistaken_for(peer, self.peers)
        if is_slip or (session in self.listed and peer not in self.members[session]):
            self.draft.note(
                f'"{peer}" speaks in "{session}" without being one of its peers. Honcho adds it without a '
                f"word, and so does this scenario.{_guess(peer, list(self.peers - {peer}))}"
            )
        if is_slip:
            self.draft.given("a peer {}", gherkin.name(peer))
        self.peers.add(peer)
        self.members[session].add(peer)
        self.said[peer] += 1
        self.longest[session] = max(self.longest[session], len(text))
        self.is_settled = False

    def read_from(self, *, peers: Sequence[str] = (), session: str = "") -> None:
        for kind, names, known in (("peer", peers, self.peers), ("session", [session], self.members)):
            for name in names:
                if name and name not in known:
                    self.note_once(
                        f'There is no {kind} "{name}". Honcho\'s runner would read an empty memory; here '
                        f'the step is an error. Correct the name, or add: Given a {kind} "{name}".'
                        + _guess(name, list(known))
                    )
        if not self.is_settled:
            self.note_once(
                "Honcho's runner goes on without waiting for the queue. Here the step waits for it."
            )
            self.is_settled = True


def _guess(name: str, known: Sequence[str]) -> str:
    return f' Did you mean "{close}"?' if (close := nearest(name, known, cutoff=0.75)) else ""
