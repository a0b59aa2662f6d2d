"""httpx clients, and connections whose every read and write ends by a deadline.

httpx's timeouts are for each read, which is not enough: a server that drips a byte a second never trips them.
"""

import functools
import ipaddress
import ssl
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from hubspec.errors import BadInput
from hubspec.net.lean_httpx import httpx

deadline: ContextVar[float] = ContextVar("deadline")
"""When the exchange that this thread is working on must end, by the monotonic clock."""

# Under the 5 s after which common servers close an idle connection, so that a request never races it.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=2)


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """A client serves many scenarios, so a cookie is the business of whoever made the request."""


class _Client(httpx.Client):
    cookies = _NoCookies()  # type: ignore[override]


def open_client(url: httpx.URL) -> httpx.Client:
    """For the server of `url`. Only https loads certificates, and loopback is never reached by proxy."""
    verify = url.scheme == "https" and _certificates()
    try:
        return _Client(verify=verify, trust_env=not _is_loopback(url.host), limits=_LIMITS)
    except (ImportError, ValueError, httpx.InvalidURL):  # its text may show the proxy's password
        raise BadInput(
            f"The proxy settings of the environment cannot be used to reach {url.host}.",
            cure="Give HTTP_PROXY, HTTPS_PROXY and ALL_PROXY http:// addresses, or install httpx[socks].",
        ) from None


def within(seconds: float) -> dict[str, Any]:
    """The extensions of a request that is to connect within `seconds`, and then keep to `deadline`."""

    def on_event(name: str, details: dict[str, Any]) -> None:
        if name.endswith(".connect_tcp.complete"):
            _bind_to_deadline(details["return_value"])
        elif name.endswith(".send_request_headers.started"):
            extensions.pop("trace", None)  # it is connected, and a dozen more events would only cost time

    extensions = {"timeout": {"connect": seconds}, "trace": on_event}
    return extensions


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _bind_to_deadline(stream: Any) -> Any:
    start_tls = _by_deadline(stream.start_tls, httpx.ConnectTimeout)
    stream.start_tls = lambda *arguments, **options: _bind_to_deadline(start_tls(*arguments, **options))
    stream.read = _by_deadline(stream.read, httpx.ReadTimeout)
    stream.write = _by_deadline(stream.write, httpx.WriteTimeout)
    return stream


def _by_deadline(operation: Callable[..., Any], late: type[httpx.TimeoutException]) -> Callable[..., Any]:
    def bounded(*arguments: Any, timeout: float | None = None, **options: Any) -> Any:
        if (seconds := deadline.get() - time.monotonic()) <= 0:
            raise late("The deadline has passed.")
        return operation(*arguments, timeout=seconds, **options)

    return bounded
