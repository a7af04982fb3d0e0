"""The address of a server that a user names: a leaderboard site, or a model's API."""

import httpx


def parse_address(text: str) -> httpx.URL | None:
    """None unless it is http or https, with a host, and with no password or query."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return None
    is_plain = url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query)
    return url if is_plain else None


def is_exposed(url: httpx.URL) -> bool:
    """Whether others could read a secret that is sent there."""
    return url.scheme == "http" and url.host not in ("localhost", "127.0.0.1", "::1")
