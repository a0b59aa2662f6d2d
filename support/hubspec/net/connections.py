"""The transport under httpx: a pool of connections for each server, with its proxy and certificates."""

import functools
import ipaddress
import os
import ssl
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from urllib.request import getproxies, proxy_bypass

import certifi
import httpcore
import httpx
import truststore

from hubspec.errors import BadInput, Unreachable
from hubspec.net.deadlines import DeadlineBackend
from hubspec.processes.places import OPENSSL_FINDS_THE_TRUST_STORE
from hubspec.text.wording import duration, shorten

_loading = threading.Lock()


class NeverSent(Unreachable):
    """No connection was made. After any other `Unreachable`, the request may have arrived."""


class Transport(httpx.BaseTransport):
    """It raises httpcore's errors as they are. `keep_alive` is how long an idle connection may be reused."""

    def __init__(self, keep_alive: float) -> None:
        self._keep_alive = keep_alive
        self._pools: dict[tuple[str, str, int | None], httpcore.ConnectionPool] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url, server = request.url, origin(request.url)
        pool = self._pools.get(server) or self._pools.setdefault(server, self._open_pool(url))
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        response = pool.handle_request(
            httpcore.Request(request.method, target, headers=request.headers.raw, content=request.read())
        )
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1].close()

    def _open_pool(self, url: httpx.URL) -> httpcore.ConnectionPool:
        """Only https loads certificates."""
        through = None
        if proxy := proxy_for(url):
            through = httpcore.Proxy(str(proxy.url), proxy.raw_auth, ssl_context=trust_for(proxy.url))
        return httpcore.ConnectionPool(
            ssl_context=trust_for(url),
            proxy=through,
            max_connections=None,
            max_keepalive_connections=None if self._keep_alive else 0,
            keepalive_expiry=self._keep_alive,
            network_backend=DeadlineBackend(),
        )


class _Body(httpx.SyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        return self._response.iter_stream()

    def close(self) -> None:
        if self._response.status >= 500:  # Many servers drop the connection next, and do not say so.
            self._response.extensions["network_stream"].close()
        self._response.close()


def no_connection(source: str, url: httpx.URL, error: Exception, seconds: float) -> NeverSent:
    cause = shorten(str(error))
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in (error, *error.args)):
        return NeverSent(
            f"{source} has a certificate that this machine does not trust.",
            details=[cause],
            cure="If a private authority issued it, add that to the system's trust store, or name its "
            "PEM file in SSL_CERT_FILE. The certificate must be in date, and for the host in the url.",
        )
    if proxy := proxy_for(url):
        return NeverSent(
            f"{source} cannot be reached through the proxy at {proxy.url.netloc.decode()}: {cause}.",
            cure=f"Check {url.scheme.upper()}_PROXY and ALL_PROXY, or add {url.host} to NO_PROXY.",
        )
    if isinstance(error, httpcore.ConnectTimeout | TimeoutError):
        return NeverSent(f"{source} accepted no connection within {duration(seconds)}.")
    if "refused" in cause.lower():
        return NeverSent(f"{source} refused the connection.", cure="Check that it is running there.")
    return NeverSent(f"{source} cannot be reached: {cause}.")


def origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """Loopback is never reached by proxy."""
    if _is_loopback(url.host):
        return None
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    # NO_PROXY may hold an IPv6 address with or without its brackets.
    if not address or proxy_bypass(f"{url.host}:{url.port or ''}") or proxy_bypass(url.netloc.decode()):
        return None
    with suppress(ValueError, httpx.InvalidURL):  # its text may show the proxy's password
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
        if proxy.url.scheme in ("http", "https") or find_spec("socksio"):
            return proxy
    raise BadInput(
        f"The proxy settings of the environment cannot be used to reach {url.host}.",
        cure="Give HTTP_PROXY, HTTPS_PROXY and ALL_PROXY http:// addresses, or install httpx[socks].",
    )


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def trust_for(url: httpx.URL) -> ssl.SSLContext | None:
    with _loading:  # or hundreds of threads would each load the certificates
        return _certificates(origin(url)) if url.scheme == "https" else None


@functools.cache
def _certificates(server: object) -> ssl.SSLContext:
    """One for each server: truststore makes one handshake at a time, and a slow one would hold up others."""
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        if OPENSSL_FINDS_THE_TRUST_STORE:  # and it lets handshakes overlap
            context = ssl.create_default_context()
        else:
            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(certifi.where())  # A slim container has no trust store.
        return context
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        cause = "holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else "cannot be read"
        raise BadInput(
            f"SSL_CERT_FILE names {os.environ.get('SSL_CERT_FILE')}, which {cause}.",
            cure="Set it to a PEM file of certificates, or unset it to use the system's trust store.",
        ) from None
