"""The address of a server that a user names: a leaderboard site, or a model's API."""

import ipaddress
import re
from typing import Any, TypeVar

import httpx

from evaluator.errors import BadInput

HttpClient = TypeVar("HttpClient", httpx.Client, httpx.AsyncClient)
_SECRET_NAME = re.compile("key|token|secret|password|sig", re.IGNORECASE)


def parse_address(text: str, *, may_have_query: bool = False) -> httpx.URL | None:
    """Return None unless it is http or https, has a host, and holds no password or key."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        return None
    if url.query and (not may_have_query or any(map(_SECRET_NAME.search, url.params))):
        return None
    return url


def is_on_this_machine(url: httpx.URL) -> bool:
    try:
        address = ipaddress.ip_address(url.host)
    except ValueError:
        return url.host == "localhost" or url.host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def is_exposed(url: httpx.URL) -> bool:
    """Whether others could read a secret that is sent there."""
    return url.scheme == "http" and not is_on_this_machine(url)


def http_client(kind: type[HttpClient], url: httpx.URL, **options: Any) -> HttpClient:
    """Make a client that uses the environment's proxy, except for a server on this machine."""
    if is_on_this_machine(url):
        return kind(trust_env=False, verify=httpx.create_ssl_context(), **options)
    try:
        return kind(**options)
    except (ValueError, httpx.InvalidURL):  # Its text may quote the proxy's password.
        raise BadInput(
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http, https or socks5 address."
        ) from None
