"""Reaching a hub, and finding out which release of the API it speaks."""

from dataclasses import replace

from hubspec.conversation import Sight
from hubspec.errors import Unreadable
from hubspec.net.http import Http, NeverSent
from hubspec.profiles import Profile
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext
from hubspec.targets.hub.api import Access, Api
from hubspec.targets.hub.changes import HubChanges
from hubspec.targets.hub.channel import Channel
from hubspec.targets.hub.details import HubDetails
from hubspec.targets.hub.learning import HubLearnings
from hubspec.targets.hub.pacing import Pace
from hubspec.targets.hub.rooms import HubRooms
from hubspec.targets.hub.session import HubSession
from hubspec.targets.hub.starting import HubCollaborations
from hubspec.text.wording import shorten

PRACTICE_CAVEAT = "This ran on hubspec's own practice hub, so it proves nothing about a real hub."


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
    sees = frozenset({Sight.MESSAGES, Sight.AGENTS, Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS})
    parts = (HubRooms, Channel, HubCollaborations, HubChanges, HubLearnings, HubDetails)

    def __init__(self, url: str, settings: HubSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        http = Http("The hub", timeout=profile.timeouts.request)
        self._access = Access(self.url, http, profile.timeouts, settings.api_key, settings.hub_token)
        self._shared_pace = Pace()
        self._greeted = False

    def begin(self, scenario: ScenarioContext) -> HubSession:
        values = scenario.user.values if scenario.user else {}
        api = self.connect(scenario.name, api_key=values.get("api_key"), role=values.get("role"))
        session = HubSession(api, scenario, shared=not (self.profile.is_launched or self.settings.exclusive))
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
            pace = self._shared_pace if api.access.api_key else Pace() if api.log_in() else None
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
