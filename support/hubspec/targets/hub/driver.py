"""Reaching a hub, and one scenario on it: what it can do there, and its clean-up."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from hubspec.conversation import Sight
from hubspec.conversation.pulse import wait_for
from hubspec.errors import Broken, Refused, Unreadable
from hubspec.net.http import Http, NeverSent
from hubspec.profiles import Need, Profile
from hubspec.targets.driver import Driver, DriverSettings, Probe, ScenarioContext, Session
from hubspec.targets.hub.api import Access, Api, Pace
from hubspec.targets.hub.changes import HubChanges
from hubspec.targets.hub.channels import Channel, HubRooms
from hubspec.targets.hub.collaborations import HubCollaboration, HubCollaborations
from hubspec.targets.hub.controls import HubControls
from hubspec.targets.hub.details import HubDetails
from hubspec.targets.hub.learning import HubLearnings
from hubspec.targets.hub.probes import HubProbes
from hubspec.targets.hub.upkeep import HubUpkeep
from hubspec.text.wording import shorten

PRACTICE_CAVEAT = "This ran on hubspec's own practice hub, so it proves nothing about a real hub."
LEARNINGS_CAVEAT = (
    "The hub applies learnings from before this run to the scenarios' users, so they may have shaped replies."
)

FINISH_SECONDS = 2
"""Seconds for an agent to finish before clean-up, so that it leaves no proposal behind."""


class HubSettings(DriverSettings):
    api_key: str = ""
    hub_token: str = ""
    rate_limit: bool = True
    """False for a hub that runs with NEURAL_JUNKIE_RATE_LIMIT=0. One without logins has no limit anyway."""

    @property
    def is_rate_limited(self) -> bool:
        return self.rate_limit and self.env.get("NEURAL_JUNKIE_RATE_LIMIT") != "0"


class HubDriver(Driver[HubSettings]):
    settings_class = HubSettings
    sees = frozenset({Sight.MESSAGES, Sight.AGENTS, Sight.TOOL_CALLS})
    parts = (
        HubRooms,
        Channel,
        HubCollaborations,
        HubChanges,
        HubControls,
        HubLearnings,
        HubDetails,
        HubUpkeep,
    )

    def __init__(self, url: str, settings: HubSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        http = Http.to_target(profile, "The hub", timeout=profile.timeouts.request)
        self._access = Access(self.url, http, profile.timeouts, settings.api_key, settings.hub_token)
        self._shared_pace = Pace()
        self._greeted = False

    def begin(self, scenario: ScenarioContext) -> Session:
        values = scenario.user.values if scenario.user else {}
        # A key may enter a private channel only if its owner's name has no dash.
        user = scenario.name.replace("-", "")
        scenario.own(user)
        api = self.connect(user, api_key=values.get("api_key"), role=values.get("role"))
        session = HubSession(api, scenario, self.profile)
        if not (self.tested or self.profile.is_launched or Need.LEARNING in self.settings.lacks):
            self.caveats += [LEARNINGS_CAVEAT] if session.learnings.has_inherited_some() else []
        for name, agent in session.rooms.online.items():
            self.tested[f"agent.{name}.model"] = agent.ai_model or agent.model or "unknown"
            self.tested[f"agent.{name}.transport"] = agent.ai_provider or "unknown"
        return session

    def connect(self, user: str, *, api_key: str | None = None, role: str | None = None) -> Api:
        """Logged in as `user`, where the hub has logins."""
        api = Api(replace(self._access, api_key=api_key or self._access.api_key), user, role)
        try:
            self._greet(api)
            # The limit is counted for each login; without one, for the key.
            pace = self._shared_pace if api.uses_key else Pace() if api.log_in() else None
        except NeverSent as error:
            cure = "Start the hub, or give its address with -D url=..."
            raise NeverSent(f"The hub is down. {error.message}", cure=cure) from None
        api.pace = pace if self.settings.is_rate_limited else None
        return api

    def close(self) -> None:
        self._access.http.close()

    def _greet(self, api: Api) -> None:
        if self._greeted:
            return
        health = api.get("/api/health")
        if not isinstance(health, dict) or health.get("status") != "ok":
            raise Unreadable(f"{self.url} is not a healthy hub: /api/health says {shorten(str(health), 120)}")
        if health.get("practice"):
            self.caveats.append(PRACTICE_CAVEAT)
        self._greeted = True


class HubSession(Session):
    speaks_unasked = True

    def __init__(self, api: Api, scenario: ScenarioContext, profile: Profile) -> None:
        shared = not (profile.is_launched or profile.target.exclusive)
        self.rooms = HubRooms(api, scenario)
        self.collaborations = HubCollaborations(api, scenario, self.rooms, shared=shared)
        self.changes = HubChanges(api, scenario, self.rooms)
        self.controls = HubControls(api, self.rooms)
        self.learnings = HubLearnings(api, self.rooms, is_launched=profile.is_launched)
        self.upkeep = HubUpkeep(api, scenario, self.rooms)
        self._api, self._scenario = api, scenario

    @property
    def capabilities(self) -> Sequence[object]:
        return [
            self.rooms,
            self.collaborations,
            self.changes,
            self.controls,
            self.learnings,
            HubDetails(),
            self.upkeep,
        ]

    @property
    def is_responsive(self) -> bool:
        return self._api.is_responsive

    def busy(self) -> list[str]:
        started = self.collaborations.started
        closed = [each.room for each in started if each.state().phase.is_final]
        unseen = [each for each in started if not each.room.sees_thinking]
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
        return HubProbes(self._api, self._scenario, self.rooms).probes()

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
            *(f"Left {name} switched as the scenario had it." for name in self.learnings.to_put_back),
        ]

    def _undo(self) -> None:
        refusals: list[str] = []
        for collaboration in self.collaborations.started:
            with _noting(refusals):
                _cancel(collaboration)
        with suppress(Unreadable):
            wait_for(lambda: not self.busy(), FINISH_SECONDS, self._scenario.pulse)
        for change in self.changes.pending() if self.rooms.channels else ():
            with _noting(refusals):
                self.changes.decide(change, approve=False)
        for channel in list(self.rooms.channels):
            with _noting(refusals):
                self.rooms.remove(channel)
        with _noting(refusals):
            self.learnings.forget_ours()
        for put_back in reversed(self.learnings.to_put_back.values()):
            with _noting(refusals):
                put_back()
        if refusals:
            raise Broken("The scenario could not be undone.", details=refusals)


def _cancel(collaboration: HubCollaboration) -> None:
    try:
        if not _is_over(collaboration):
            collaboration.cancel()
    except Refused:
        if not _is_over(collaboration):  # or else it completed just before the cancel
            raise


def _is_over(collaboration: HubCollaboration) -> bool:
    """One that cannot be read is cancelled all the same, or it would stay open for good."""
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
