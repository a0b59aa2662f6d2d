"""The connection to one Honcho server."""

from hubspec.conversation import Sight
from hubspec.errors import Unreadable
from hubspec.net.http import Http
from hubspec.profiles import Profile
from hubspec.targets.driver import Driver, DriverSettings, ScenarioContext, Session
from hubspec.targets.honcho.api import Api
from hubspec.targets.honcho.session import HonchoSession


class HonchoSettings(DriverSettings):
    api_key: str = ""
    """An admin key, where auth is on: no other may create a workspace."""


class HonchoDriver(Driver[HonchoSettings]):
    settings_class = HonchoSettings
    sees = frozenset({Sight.MESSAGES, Sight.AGENTS})
    parts = (HonchoSession,)

    def __init__(self, url: str, settings: HonchoSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        headers = {"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}
        self._http = Http("Honcho", timeout=profile.timeouts.request, headers=headers)

    def begin(self, scenario: ScenarioContext) -> Session:
        if not self.tested:
            self.tested["target.version"] = self._version()
        api = Api(self._http, self.url, scenario.name)
        api.create_workspace()
        return HonchoSession(api, scenario)

    def close(self) -> None:
        self._http.close()

    def _version(self) -> str:
        try:
            return str(self._http.request("GET", f"{self.url}/openapi.json").json()["info"]["version"])
        except (Unreadable, LookupError, TypeError):  # a gateway may well hide this route
            return "unknown"
