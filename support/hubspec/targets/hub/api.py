"""One user's requests to the hub: credentials, the rate limit, and what each error status means."""

import time
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any

from hubspec.errors import Broken, Refused, Unreachable, Unreadable
from hubspec.net import rate_limits
from hubspec.net.http import Http, NeverSent, Response, TimedOut
from hubspec.net.statuses import rejection
from hubspec.profiles import Timeouts
from hubspec.secrets import keep_secret
from hubspec.text.wording import duration, shorten

RATE_SECONDS = 60
WRITES = 115
FREE_READS = 60
READ_SPACING = 1.5
"""At this pace a whole window adds only 40 reads to the free ones."""

NO_SUCH_ROUTE = "404 page not found"
"""What Go's router answers for an unknown route. That is not a refusal by the hub."""
FIRST_BACKOFF = 0.25
LAST_TRY_SECONDS = 1
"""Clean-up does not wait out a second full timeout on a hub that has stopped answering."""


class Pace:
    """Keeps under the hub's rate limit.

    Reads and writes share one counter, and writes are refused once it reaches 120 in a minute.
    So reads slow down long before that, and leave room for the next write.
    """

    def __init__(self) -> None:
        self._sent: deque[float] = deque()

    def wait_for_turn(self, *, writing: bool) -> None:
        time.sleep(self.delay(time.monotonic(), writing=writing))
        self.count(time.monotonic())

    def delay(self, now: float, *, writing: bool) -> float:
        recent = [sent for sent in self._sent if sent > now - RATE_SECONDS]
        if len(recent) >= WRITES:
            return recent[-WRITES] + RATE_SECONDS - now
        if len(recent) >= FREE_READS and not writing:
            return max(0, recent[-1] + READ_SPACING - now)
        return 0

    def count(self, now: float) -> None:
        self._sent.append(now)
        while self._sent[0] <= now - RATE_SECONDS:
            self._sent.popleft()


@dataclass(frozen=True)
class Access:
    url: str
    http: Http
    timeouts: Timeouts
    api_key: str = ""
    hub_token: str = ""


class Api:
    def __init__(self, access: Access, user: str, role: str | None = None) -> None:
        self.access, self.user = access, user
        self.pace: Pace | None = None
        self.headers = {"X-NJ-Hub-Token": access.hub_token} if access.hub_token else {}
        self._key = {"Authorization": f"Bearer {access.api_key}"} if access.api_key else {}
        self.uses_key = bool(self._key) and not role
        """The hub would go by the key's role, so a user with a role shows the key only to log in."""
        self.headers |= self._key if self.uses_key else {}
        self._role = role
        self.is_responsive = True

    def log_in(self) -> bool:
        """False on a hub that has no sessions, as beta.12 has none."""
        body = {"username": self.user} | ({"role": self._role} if self._role else {})
        response = self._waiting_out_429("POST", "/api/auth/session", body, {}, self._key)
        if response.status == 404:
            if self._role:
                raise Broken(f'This hub has no logins, so no user can have the role "{self._role}".')
            return False
        if not response.ok:
            raise self._error(response)
        session = response.json()
        if not (isinstance(session, dict) and isinstance(token := session.get("token"), str)):
            raise Unreadable(
                f'{response.source} should answer a login with a token, but sent "{_gist(response)}".'
            )
        keep_secret(token)
        if self._role and (given := session.get("role")) != self._role.strip().lower():
            raise Broken(
                f'The hub gave the user the role "{given}", not "{self._role}".',
                cure="Its roles are admin, member and viewer. Only an admin's api_key can log an admin in.",
            )
        self.headers["X-NJ-Session"] = token
        return True

    def get(self, path: str, **params: Any) -> Any:
        response = self.request("GET", path, **params)
        if not response.ok:
            raise self._error(response)
        return response.json()

    def write(self, doing: str, path: str, body: Any = None, *, method: str = "POST", **params: Any) -> Any:
        """`doing` ends the sentence "The hub refused to ...". The hub also refuses with a 500."""
        response = self.request(method, path, body, **params)
        if response.status in (400, 404, 409, 500) and _gist(response) != NO_SUCH_ROUTE:
            raise Refused(f"The hub refused to {doing}", reason=_gist(response))
        if not response.ok:
            raise self._error(response)
        return response.json() if response.content else None

    def request(self, method: str, path: str, body: Any = None, **params: Any) -> Response:
        """Repeats only what the hub turned away unread: after a 429, and after a 401 for a lost session."""
        response = self._waiting_out_429(method, path, body, params)
        if response.status == 401 and "X-NJ-Session" in self.headers and self.log_in():
            return self._waiting_out_429(method, path, body, params)
        return response

    def _waiting_out_429(
        self, method: str, path: str, body: Any, params: dict[str, Any], key: dict[str, str] | None = None
    ) -> Response:
        headers = self.headers | (key or {})
        patience = self.access.timeouts.reply
        deadline, pause = time.monotonic() + patience, FIRST_BACKOFF
        while (response := self._once(method, path, body, params, headers)).status == 429:
            remaining = deadline - time.monotonic()
            if remaining <= 0 or not self.is_responsive:
                self.is_responsive = False
                raise Broken(
                    f"The hub kept answering 429 (too many requests) for {duration(patience)}.",
                    cure="Start the hub with NEURAL_JUNKIE_RATE_LIMIT=0, or run fewer scenarios at once.",
                )
            rate_limits.note_429(response.source, min(pause, remaining))
            time.sleep(min(pause, remaining))
            pause = min(pause * 2, 8)
        return response

    def _once(
        self, method: str, path: str, body: Any, params: dict[str, Any], headers: dict[str, str]
    ) -> Response:
        if self.pace:
            self.pace.wait_for_turn(writing=method != "GET")
        timeout = self.access.timeouts.request if self.is_responsive else LAST_TRY_SECONDS
        send = partial(
            self.access.http.request,
            method,
            self.access.url + path,
            json=body,
            params=params,
            headers=headers,
            timeout=timeout,
        )
        try:
            try:
                return send()
            except Unreachable as error:
                if method != "GET" or isinstance(error, NeverSent | TimedOut):
                    raise
                # beta.12 copies a collaboration without its lock. When that panics, it hangs up on the read.
                return send()
        except Unreachable:
            self.is_responsive = False
            raise

    def _error(self, response: Response) -> Broken:
        return rejection(
            response, credentials="api_key and hub_token in the profile", address="the url in the profile"
        )


def _gist(response: Response) -> str:
    return shorten(response.text, 300)
