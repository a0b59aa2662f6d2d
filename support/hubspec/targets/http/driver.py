"""The driver. What it sees follows from the paths that the profile sets."""

from hubspec.conversation import Sight
from hubspec.net.http import Http
from hubspec.profiles import Need, Profile
from hubspec.targets.driver import Driver, ScenarioContext, Session
from hubspec.targets.http import misses
from hubspec.targets.http.conversation import Conversation
from hubspec.targets.http.login import DEFAULT_USER, Caller
from hubspec.targets.http.settings import PATH_OF, HttpSettings
from hubspec.targets.requests import LONGEST_REQUEST, ApprovalRoom, RequestRoom, RequestSession


class HttpDriver(Driver[HttpSettings]):
    settings_class = HttpSettings
    parts = (RequestSession,)
    sees_with = {sight: f'set "{key}"' for sight, key in (PATH_OF | {Sight.STREAM: "format"}).items()}

    def __init__(self, url: str, settings: HttpSettings, profile: Profile) -> None:
        super().__init__(url, settings, profile)
        self.url = url  # a final slash matters to many servers
        self.http = Http.to_target(profile, timeout=LONGEST_REQUEST)
        self.unproven = {sight: misses.doubt(sight, path) for sight, path in misses.paths(settings).items()}

    @classmethod
    def seen(cls, settings: HttpSettings) -> frozenset[Sight]:
        by_path = {sight for sight, key in PATH_OF.items() if getattr(settings, key)}
        return cls.sees | by_path | ({Sight.STREAM} if settings.streams else set())

    @classmethod
    def offered(cls, settings: HttpSettings) -> frozenset[Need]:
        return super().offered(settings) | ({Need.ATTACHMENTS} if settings.sends_attachments else set())

    def begin(self, scenario: ScenarioContext) -> Session:
        caller = Caller(scenario, self.profile.users.get(DEFAULT_USER, {}))

        def open_room(name: str) -> RequestRoom:
            conversation = Conversation(self.http, self.url, self.settings, scenario, caller, self.doubts)
            return ApprovalRoom(scenario, name, conversation.ask, conversation.resume)

        return RequestSession(scenario, open_room)

    def close(self) -> None:
        self.http.close()
