"""One HTTP exchange, bounded in time and size, with plain errors.

Nothing is remembered, and a request is sent again only if it was turned away unanswered: by a 429, or a 307.
"""

import functools
import json
import logging
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import httpcore
import httpx

from hubspec.errors import BadInput, Broken, OverLimit, Unreachable, Unreadable
from hubspec.net import rate_limits
from hubspec.net.connections import NeverSent as NeverSent
from hubspec.net.connections import Transport, no_connection, origin
from hubspec.net.deadlines import Deadline, current
from hubspec.net.streams import load_json
from hubspec.profiles import Profile
from hubspec.profiles.settings import KEEP_ALIVE
from hubspec.text.limits import REPLY_BYTES, in_mib
from hubspec.text.wording import duration, shorten

_MOST_REDIRECTS = 5
_DEFAULT_HEADERS = {"accept": "*/*", "accept-encoding": "identity", "user-agent": "hubspec"}
_TRANSPORT_ERRORS = (
    httpcore.TimeoutException,
    httpcore.NetworkError,
    httpcore.RemoteProtocolError,
    httpcore.ProxyError,
    httpx.RemoteProtocolError,
    httpx.InvalidURL,
)

# httpx logs every request. Ours would bury what the user's own steps log.
logging.getLogger("httpx").addFilter(lambda _: current.get(None) is None)

Headers = Mapping[str, str]


class TimedOut(Unreachable):
    """The server took the request, and had not finished its answer by the deadline."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Headers
    """By lower-case name. A repeated header's values are joined by commas; Set-Cookie's, by newlines."""
    content: bytes
    source: str
    """Who answered, as the start of a sentence."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.content.decode(charset_of(self.headers), "replace").removeprefix("\ufeff")

    def json(self) -> Any:
        try:
            return load_json(self.text, self.source)
        except ValueError:
            body = f'"{shorten(self.text)}"' if self.text.strip() else "an empty body"
            raise Unreadable(
                f"{self.source} should answer with JSON, but sent {body} (HTTP {self.status})."
            ) from None


@dataclass(frozen=True, slots=True)
class Stream:
    status: int
    headers: Headers
    chunks: Iterator[bytes]
    source: str
    deadline: Deadline

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def read(self) -> Response:
        """The rest of the body in one piece, as for an error status."""
        return Response(self.status, self.headers, b"".join(self.chunks), self.source)


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        pass


class _Client(httpx.Client):
    cookies: Any = _NoCookies()
    """A cookie belongs to one scenario's user, and the client serves many."""


class Http:
    """A client that threads may share. `name` is who it talks to, such as "The hub".

    `patience` bounds the waits after a 429 where `timeout` is too long for that. `table` is the part of the
    profile that `keep_alive` comes from. `pace` is called before each request, outside its timeout.
    """

    def __init__(
        self,
        name: str,
        *,
        timeout: float,
        headers: Headers | None = None,
        patience: float = 120,
        table: str = "",
        keep_alive: float = KEEP_ALIVE,
        pace: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name[:1].upper() + name[1:]
        self.timeout = timeout
        self._headers = _DEFAULT_HEADERS | _by_lower_name(headers)
        self._patience, self._table, self._pace = patience, table, pace
        self._transport = Transport(keep_alive)
        self._client = _Client(transport=self._transport)
        self._open: set[Deadline] = set()

    @classmethod
    def to_target(
        cls, profile: Profile, name: str = "The target", *, timeout: float, headers: Headers | None = None
    ) -> Self:
        """A client that keeps to the profile's `requests_per_minute` and `keep_alive`."""
        return cls(
            name,
            timeout=timeout,
            headers=headers,
            patience=profile.timeouts.reply,
            table="target",
            keep_alive=profile.target.keep_alive,
            pace=rate_limits.target_limit(profile.target.requests_per_minute).count,
        )

    def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        form: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        headers: Headers | None = None,
        timeout: float | None = None,
    ) -> Response:
        """The response, whatever its status. `timeout` covers connecting, sending and the whole body."""
        with self.stream(
            method, url, json=json, form=form, params=params, headers=headers, timeout=timeout
        ) as stream:
            return stream.read()

    @contextmanager
    def stream(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        form: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        headers: Headers | None = None,
        timeout: float | None = None,
        content: bytes | None = None,
    ) -> Iterator[Stream]:
        """Like `request`, but gives the body as it arrives. `content` is a body that is already encoded."""
        address, shown = parse_address(url)
        source, seconds = f"{self.name} at {shown}", self.timeout if timeout is None else timeout
        sent = self._headers | _by_lower_name(headers)
        request = _build(method.upper(), address, json, form, content, params, sent)
        exchange = _Exchange(source, seconds, address, self._table)
        self._open.add(exchange.deadline)
        try:
            send = functools.partial(self._following_redirects, request, exchange)
            response = rate_limits.waiting_out_429(send, source, exchange.deadline, self._patience)
            with closing(response):
                received = _read_headers(response.headers)
                chunks = exchange.body(response.iter_raw(), received.get("content-encoding", ""))
                yield Stream(response.status_code, received, chunks, source, exchange.deadline)
        finally:
            self._open.discard(exchange.deadline)

    def hang_up(self) -> None:
        """End every open exchange, from any thread: each raises Unreachable. The client stays usable."""
        for deadline in self._open.copy():
            deadline.hang_up()

    def close(self) -> None:
        self._transport.close()  # Not the httpx client, which could never be used again.

    def _following_redirects(self, request: httpx.Request, exchange: "_Exchange") -> httpx.Response:
        """Only those that keep the request as it is, on the same server: any part of it may be a secret."""
        response = self._send(request, exchange)
        for _ in range(_MOST_REDIRECTS):
            moved = response.next_request
            if not (
                moved and response.status_code in (307, 308) and origin(moved.url) == origin(request.url)
            ):
                break
            response.close()
            moved.headers = request.headers  # httpx has dropped the cookies.
            response = self._send(moved, exchange)
        return response

    def _send(self, request: httpx.Request, exchange: "_Exchange") -> httpx.Response:
        started = time.monotonic()
        self._pace()
        exchange.deadline.at += time.monotonic() - started
        exchange.deadline.has_connected = False
        # A header outranks a login in the address, which httpx would otherwise put in its place.
        auth = httpx.Auth() if "authorization" in request.headers else None
        with exchange.working():
            return self._client.send(request, stream=True, auth=auth)


class _Exchange:
    def __init__(self, source: str, seconds: float, url: httpx.URL, table: str) -> None:
        self.source, self._seconds, self._url, self._table = source, seconds, url, table
        self.deadline = Deadline(seconds)
        self._has_answered = False

    @contextmanager
    def working(self) -> Iterator[None]:
        outer = current.set(self.deadline)
        try:
            yield
        except httpcore.LocalProtocolError:  # its text would show the header, which may be a secret
            raise BadInput(
                f"{self.source} cannot be sent a header with a line break or control character."
            ) from None
        except _TRANSPORT_ERRORS as error:
            raise self._explain(error) from None
        finally:
            current.reset(outer)

    def body(self, raw: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        """Inflated here, because httpx inflates without a limit and takes a body that is cut short."""
        self._has_answered = True
        chunks = self._limited(self._received(raw))
        if encoding.lower() in ("gzip", "x-gzip", "deflate"):
            return self._limited(self._inflated(chunks))
        return chunks

    def _received(self, raw: Iterator[bytes]) -> Iterator[bytes]:
        while True:
            with self.working():
                chunk = next(raw, None)
            if chunk is None:
                return
            yield chunk

    def _limited(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for chunk in chunks:
            size += len(chunk)
            if size > REPLY_BYTES:
                raise OverLimit(
                    f"{self.source} sent more than the limit of {in_mib(REPLY_BYTES)} for one response."
                )
            yield chunk

    def _inflated(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        inflater, started = zlib.decompressobj(zlib.MAX_WBITS | 32), False
        try:
            for chunk in chunks:
                started = True
                yield inflater.decompress(chunk, REPLY_BYTES + 1)
        except zlib.error:
            raise Unreadable(f"{self.source} sent a compressed body that is damaged.") from None
        if started and not inflater.eof:
            raise Unreadable(f"{self.source} sent a compressed body that is cut short.")

    def _explain(self, error: Exception) -> Broken:
        source, details = self.source, [shorten(str(error))]
        if self.deadline.hung_up.is_set():
            return Unreachable(f"{source} had not finished answering when hubspec hung up.")
        if isinstance(error, httpcore.ConnectTimeout | httpcore.ConnectError | httpcore.ProxyError):
            return no_connection(source, self._url, error, self._seconds)
        if isinstance(error, httpcore.TimeoutException):
            return TimedOut(f"{source} did not finish answering within {duration(self._seconds)}.")
        if isinstance(error, httpx.RemoteProtocolError | httpx.InvalidURL):
            return Unreadable(f"{source} redirects to something that is not an address.", details=details)
        cure = ""
        if self._table and not (self._has_answered or self.deadline.has_connected):
            cure = f'If it drops idle connections early, set keep_alive = "0s" under [{self._table}].'
        return Unreachable(f"{source} broke off before its answer was complete.", details=details, cure=cure)


@functools.lru_cache(maxsize=256)  # parsing is a tenth of a request's work, and a run has few addresses
def parse_address(url: str) -> tuple[httpx.URL, str]:
    """It, and how to show it: as typed, but without a login or a query."""
    with suppress(ValueError, httpx.InvalidURL):
        typed = urlsplit(url)
        if typed.scheme in ("http", "https") and typed.hostname and typed.port != 0:
            typed.hostname.encode("idna")
            address = httpx.URL(_encodable(url.strip()))
            return address, f"{typed.scheme}://{typed.netloc.rpartition('@')[2]}{typed.path}"
    raise BadInput(f'"{shorten(url)}" should be an address such as "http://127.0.0.1:8000".')


def _build(
    method: str,
    url: httpx.URL,
    body: Any,
    form: Mapping[str, Any] | None,
    content: bytes | None,
    params: Mapping[str, Any] | None,
    headers: dict[str, str],
) -> httpx.Request:
    if given := {name: _encodable(value) for name, value in (params or {}).items() if value is not None}:
        url = _with_query(url, str(httpx.QueryParams(given)))
    if body is not None:  # as ASCII, since a reply may well hold half an emoji
        content = json.dumps(body, separators=(",", ":")).encode()
        headers = {"content-type": "application/json"} | headers
    fields = {name: _encodable(value) for name, value in form.items()} if form else None
    lines = [(name.encode(), value.strip().encode()) for name, value in headers.items()]
    return httpx.Request(method, url, headers=lines, content=content, data=fields)


def _with_query(url: httpx.URL, query: str) -> httpx.URL:
    try:
        return url.copy_with(query=b"&".join(filter(None, (url.query, query.encode()))))
    except httpx.InvalidURL as error:
        raise OverLimit(f"A request to {url.host} cannot be sent: {error}.") from None


def _encodable(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _by_lower_name(headers: Headers | None) -> dict[str, str]:
    return {name.lower(): value for name, value in (headers or {}).items()}


def charset_of(headers: Headers) -> str:
    charset = headers.get("content-type", "").lower().partition("charset=")[2].split(";")[0].strip('" ')
    try:
        b" ".decode(charset or "utf-8", "replace")
    except LookupError:
        charset = ""
    return "utf-8-sig" if charset in ("", "utf-8") else charset


def _read_headers(headers: httpx.Headers) -> dict[str, str]:
    joined = dict(headers.items())
    if "set-cookie" in joined:
        joined["set-cookie"] = "\n".join(headers.get_list("set-cookie"))
    return joined
