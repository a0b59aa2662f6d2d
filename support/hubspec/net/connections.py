"""Pools of connections, and the proxy and certificates that each uses."""

import functools
import ipaddress
import ssl
from contextlib import suppress
from importlib.util import find_spec
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

from hubspec.errors import BadInput
from hubspec.net.deadlines import DeadlineBackend

# Under the 5 s after which common servers close an idle connection, so that a request never races it.
_IDLE_SECONDS = 2


def open_pool(url: httpx.URL) -> httpcore.ConnectionPool:
    """For the server of `url`. Only https loads certificates, and loopback is never reached by proxy."""
    return httpcore.ConnectionPool(
        ssl_context=_certificates() if url.scheme == "https" else None,
        proxy=None if _is_loopback(url.host) else _proxy_for(url),
        max_connections=None,
        keepalive_expiry=_IDLE_SECONDS,
        network_backend=DeadlineBackend(),
    )


def _proxy_for(url: httpx.URL) -> httpcore.Proxy | None:
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(f"{url.host}:{url.port or ''}"):
        return None
    with suppress(ValueError, httpx.InvalidURL):  # its text may show the proxy's password
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
        if proxy.url.scheme in ("http", "https") or find_spec("socksio"):
            return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth)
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


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
