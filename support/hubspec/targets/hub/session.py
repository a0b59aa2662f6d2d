"""One scenario on the hub, and its clean-up."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from hubspec.conversation.waiting import wait_for
from hubspec.errors import Broken, Refused, Unreadable
from hubspec.targets.driver import Probe, Session, Visit
from hubspec.targets.hub.api import Api
from hubspec.targets.hub.changes import HubChanges
from hubspec.targets.hub.checkup import Checkup
from hubspec.targets.hub.details import HubDetails
from hubspec.targets.hub.job import HubJob
from hubspec.targets.hub.learning import HubLearnings
from hubspec.targets.hub.rooms import HubRooms
from hubspec.targets.hub.switches import HubSwitches
from hubspec.targets.hub.teams import HubTeams

LAST_WORDS = 2
"""Seconds for an agent to finish before clean-up, so that it leaves no proposal behind."""


class HubSession(Session):
    speaks_unasked = True

    def __init__(self, api: Api, visit: Visit, *, shared: bool) -> None:
        self.rooms = HubRooms(api, visit)
        self.teams = HubTeams(api, visit, self.rooms, shared=shared)
        self.changes = HubChanges(api, self.rooms)
        self.switches = HubSwitches(api, on_new_agents=self.rooms.forget_who_is_online)
        self.learnings = HubLearnings(api, self.rooms, self.switches)
        self._api, self._visit = api, visit

    @property
    def capabilities(self) -> Sequence[object]:
        return [self.rooms, self.teams, self.changes, self.learnings, HubDetails()]

    @property
    def is_responsive(self) -> bool:
        return self._api.is_responsive

    def busy(self) -> list[str]:
        closed = [job.room for job in self.teams.jobs if job.state().phase.is_final]
        unseen = [job for job in self.teams.jobs if not job.room.sees_thinking]
        return [
            *(agent for room in self.rooms.channels for agent in room.feed.thinking(closed=room in closed)),
            *(agent for job in unseen for agent in job.awaited()),
        ]

    def refresh(self) -> None:
        for channel in self.rooms.channels:
            channel.history.read(afresh=True)
        for job in self.teams.jobs:
            job.freshness.expire()
            job.state()

    def probes(self) -> Sequence[Probe]:
        return Checkup(self._api, self._visit, self.rooms).probes()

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
            *(f"Kept the collaboration {job.id}." for job in self.teams.jobs),
            *(f'Kept the learning "{text}".' for text in sorted(self.learnings.taught)),
            *(f"Left {name} switched as the scenario had it." for name in self.switches.to_put_back),
        ]

    def _undo(self) -> None:
        refusals: list[str] = []
        for job in self.teams.jobs:
            with _noting(refusals):
                _call_off(job)
        with suppress(Unreadable):
            wait_for(lambda: not self.busy(), LAST_WORDS, self._visit.pulse)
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


def _call_off(job: HubJob) -> None:
    try:
        if not _is_over(job):
            job.cancel()
    except Refused:
        if not _is_over(job):  # or else it completed just before the cancel
            raise


def _is_over(job: HubJob) -> bool:
    """One that cannot be read is cancelled all the same, or it would hold a slot for good."""
    job.freshness.expire()
    with suppress(Unreadable):
        return job.state().phase.is_final
    return False


@contextmanager
def _noting(refusals: list[str]) -> Iterator[None]:
    """One refusal must not leave the rest behind."""
    try:
        yield
    except Refused as refusal:
        refusals.append(refusal.message)
