"""One HTTP exchange, bounded in time and size, with plain errors. Nothing is retried or remembered."""

import base64
import functools
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpcore
import httpx

from hubspec.errors import BadInput, Broken, OverLimit, Unreachable, Unreadable
from hubspec.net.connections import open_pool
from hubspec.net.deadlines import Deadline, current
from hubspec.text.limits import REPLY_BYTES, in_mib
from hubspec.text.wording import duration, shorten

_DEFAULT_HEADERS = {"accept": "*/*", "accept-encoding": "identity", "user-agent": "hubspec"}
_TRANSPORT_ERRORS = (
    httpcore.TimeoutException,
    httpcore.NetworkError,
    httpcore.RemoteProtocolError,
    httpcore.ProxyError,
)

Headers = Mapping[str, str]


class NeverSent(Unreachable):
    """No connection was made. After any other `Unreachable`, the request may have arrived."""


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
        charset = self.headers.get("content-type", "").lower().partition("charset=")[2].split(";")[0]
        try:
            return self.content.decode(charset.strip('" ') or "utf-8", "replace").removeprefix("\ufeff")
        except LookupError:
            return self.content.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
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

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def read(self) -> Response:
        """The rest of the body in one piece, as for an error status."""
        return Response(self.status, self.headers, b"".join(self.chunks), self.source)


class Http:
    """A client that threads may share. `name` is who it talks to, such as "The hub"."""

    def __init__(self, name: str, *, timeout: float, headers: Headers | None = None) -> None:
        self.name = name[:1].upper() + name[1:]
        self.timeout = timeout
        self._headers = _DEFAULT_HEADERS | _by_lower_name(headers)
        self._pools: dict[tuple[str, str, int | None], httpcore.ConnectionPool] = {}
        self._open: set[Deadline] = set()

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
    ) -> Iterator[Stream]:
        """Like `request`, but gives the body as it arrives."""
        address, shown = _parse(url)
        source, seconds = f"{self.name} at {shown}", self.timeout if timeout is None else timeout
        request = _build(method.upper(), address, json, form, params, self._headers | _by_lower_name(headers))
        exchange = _Exchange(source, seconds)
        self._open.add(exchange.deadline)
        try:
            with exchange.working():
                response = self._pool(address).handle_request(request)
            with closing(response):
                received = _read_headers(httpx.Headers(response.headers))
                chunks = exchange.body(response.iter_stream(), received.get("content-encoding", ""))
                yield Stream(response.status, received, chunks, source)
        finally:
            self._open.discard(exchange.deadline)

    def hang_up(self) -> None:
        """End every open exchange, from any thread: each raises Unreachable. The client stays usable."""
        for deadline in self._open.copy():
            deadline.hang_up()

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()

    def _pool(self, url: httpx.URL) -> httpcore.ConnectionPool:
        server = (url.scheme, url.host, url.port)
        return self._pools.get(server) or self._pools.setdefault(server, open_pool(url))


class _Exchange:
    def __init__(self, source: str, seconds: float) -> None:
        self._source, self._seconds = source, seconds
        self.deadline = Deadline(seconds)

    @contextmanager
    def working(self) -> Iterator[None]:
        current.set(self.deadline)
        try:
            yield
        except httpcore.LocalProtocolError:  # its text would show the header, which may be a secret
            raise BadInput(
                f"{self._source} cannot be sent a header with a line break or control character."
            ) from None
        except _TRANSPORT_ERRORS as error:
            raise self._explain(error) from None

    def body(self, raw: Iterator[bytes], encoding: str) -> Iterator[bytes]:
        """Inflated here, because httpx inflates without a limit and takes a body that is cut short."""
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
                    f"{self._source} sent more than the limit of {in_mib(REPLY_BYTES)} for one response."
                )
            yield chunk

    def _inflated(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        inflater, started = zlib.decompressobj(zlib.MAX_WBITS | 32), False
        try:
            for chunk in chunks:
                started = True
                yield inflater.decompress(chunk, REPLY_BYTES + 1)
        except zlib.error:
            raise Unreadable(f"{self._source} sent a compressed body that is damaged.") from None
        if started and not inflater.eof:
            raise Unreadable(f"{self._source} sent a compressed body that is cut short.")

    def _explain(self, error: Exception) -> Broken:
        source, limit = self._source, duration(self._seconds)
        if self.deadline.hung_up.is_set():
            return Unreachable(f"{source} had not finished answering when hubspec hung up.")
        if isinstance(error, httpcore.ConnectTimeout):
            return NeverSent(f"{source} accepted no connection within {limit}.")
        if isinstance(error, httpcore.ConnectError | httpcore.ProxyError):
            if "refused" in str(error).lower():
                return NeverSent(f"{source} refused the connection.", cure="Check that it is running there.")
            return NeverSent(f"{source} cannot be reached: {shorten(str(error))}.")
        if isinstance(error, httpcore.TimeoutException):
            return TimedOut(f"{source} did not finish answering within {limit}.")
        return Unreachable(
            f"{source} broke off before its answer was complete.", details=[shorten(str(error))]
        )


@functools.lru_cache(maxsize=256)  # parsing is a tenth of a request's work, and a run has few addresses
def _parse(url: str) -> tuple[httpx.URL, str]:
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
    params: Mapping[str, Any] | None,
    headers: dict[str, str],
) -> httpcore.Request:
    if given := {name: _encodable(value) for name, value in (params or {}).items() if value is not None}:
        url = _with_query(url, str(httpx.QueryParams(given)))
    content = b""
    if body is not None:  # as ASCII, since a reply may well hold half an emoji
        content = json.dumps(body, separators=(",", ":")).encode()
        headers = {"content-type": "application/json"} | headers
    elif form is not None:
        content = str(httpx.QueryParams({name: _encodable(value) for name, value in form.items()})).encode()
        headers = {"content-type": "application/x-www-form-urlencoded"} | headers
    if content or method in ("POST", "PUT", "PATCH"):
        headers = {"content-length": str(len(content))} | headers
    if url.userinfo:
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers = {"authorization": f"Basic {login}"} | headers
    headers = {"host": url.netloc.decode()} | headers
    lines = [(name.encode(), value.strip().encode()) for name, value in headers.items()]
    target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    return httpcore.Request(method, target, headers=lines, content=content)


def _with_query(url: httpx.URL, query: str) -> httpx.URL:
    try:
        return url.copy_with(query=b"&".join(filter(None, (url.query, query.encode()))))
    except httpx.InvalidURL as error:
        raise OverLimit(f"A request to {url.host} cannot be sent: {error}.") from None


def _encodable(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _by_lower_name(headers: Headers | None) -> dict[str, str]:
    return {name.lower(): value for name, value in (headers or {}).items()}


def _read_headers(headers: httpx.Headers) -> dict[str, str]:
    joined = dict(headers.items())
    if "set-cookie" in joined:
        joined["set-cookie"] = "\n".join(headers.get_list("set-cookie"))
    return joined
