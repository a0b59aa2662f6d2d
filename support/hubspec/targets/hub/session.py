"""One scenario on the hub, and its clean-up."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from hubspec.conversation.waiting import wait_for
from hubspec.errors import Broken, Refused, Unreadable
from hubspec.targets.driver import Probe, ScenarioContext, Session
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.changes import HubChanges
from hubspec.targets.hub.checkup import Checkup
from hubspec.targets.hub.collaboration import HubCollaboration
from hubspec.targets.hub.details import HubDetails
from hubspec.targets.hub.learning import HubLearnings
from hubspec.targets.hub.rooms import HubRooms
from hubspec.targets.hub.starting import HubCollaborations
from hubspec.targets.hub.switches import HubSwitches

LAST_WORDS = 2
"""Seconds for an agent to finish before clean-up, so that it leaves no proposal behind."""


class HubSession(Session):
    speaks_unasked = True

    def __init__(self, api: Api, scenario: ScenarioContext, *, shared: bool) -> None:
        self.rooms = HubRooms(api, scenario)
        self.collaborations = HubCollaborations(api, scenario, self.rooms, shared=shared)
        self.changes = HubChanges(api, scenario, self.rooms)
        self.switches = HubSwitches(api, on_new_agents=self.rooms.forget_who_is_online)
        self.learnings = HubLearnings(api, self.rooms, self.switches)
        self._api, self._scenario = api, scenario

    @property
    def capabilities(self) -> Sequence[object]:
        return [self.rooms, self.collaborations, self.changes, self.learnings, HubDetails()]

    @property
    def is_responsive(self) -> bool:
        return self._api.is_responsive

    def busy(self) -> list[str]:
        closed = [
            collaboration.room
            for collaboration in self.collaborations.started
            if collaboration.state().phase.is_final
        ]
        unseen = [
            collaboration
            for collaboration in self.collaborations.started
            if not collaboration.room.sees_thinking
        ]
        return [
            *(agent for room in self.rooms.channels for agent in room.feed.thinking(closed=room in closed)),
            *(agent for collaboration in unseen for agent in collaboration.awaited()),
        ]

    def refresh(self) -> None:
        for channel in self.rooms.channels:
            channel.history.read(afresh=True)
        for collaboration in self.collaborations.started:
            collaboration.freshness.expire()
            collaboration.state()

    def probes(self) -> Sequence[Probe]:
        return Checkup(self._api, self._scenario, self.rooms).probes()

    def close(self, *, keep: bool) -> list[str]:
        channels = list(self.rooms.channels)
        try:
            if keep:
                return self._whereabouts()
            self._undo()
            return []
        finally:
            for channel in channels:
                channel.feed.close()

    def _whereabouts(self) -> list[str]:
        return [
            *(
                f"Kept the channel {channel.name} on {self._api.access.url}."
                for channel in self.rooms.channels
            ),
            *(f"Kept the collaboration {collaboration.id}." for collaboration in self.collaborations.started),
            *(f'Kept the learning "{text}".' for text in sorted(self.learnings.taught)),
            *(f"Left {name} switched as the scenario had it." for name in self.switches.to_put_back),
        ]

    def _undo(self) -> None:
        refusals: list[str] = []
        for collaboration in self.collaborations.started:
            with _noting(refusals):
                _call_off(collaboration)
        with suppress(Unreadable):
            wait_for(lambda: not self.busy(), LAST_WORDS, self._scenario.pulse)
        for change in self.changes.pending() if self.rooms.channels else ():
            with _noting(refusals):
                self.changes.decide(change, approve=False)
        for channel in list(self.rooms.channels):
            with _noting(refusals):
                self.rooms.remove(channel)
        with _noting(refusals):
            self.learnings.forget_ours()
        for put_back in reversed(self.switches.to_put_back.values()):
            with _noting(refusals):
                put_back()
        if refusals:
            raise Broken("The scenario could not be undone.", details=refusals)


def _call_off(collaboration: HubCollaboration) -> None:
    try:
        if not _is_over(collaboration):
            collaboration.cancel()
    except Refused:
        if not _is_over(collaboration):  # or else it completed just before the cancel
            raise


def _is_over(collaboration: HubCollaboration) -> bool:
    """One that cannot be read is cancelled all the same, or it would hold a slot for good."""
    collaboration.freshness.expire()
    with suppress(Unreadable):
        return collaboration.state().phase.is_final
    return False


@contextmanager
def _noting(refusals: list[str]) -> Iterator[None]:
    """One refusal must not leave the rest behind."""
    try:
        yield
    except Refused as refusal:
        refusals.append(refusal.message)
