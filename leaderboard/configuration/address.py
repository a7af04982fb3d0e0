"""Where visitors find the site."""

from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured

from leaderboard.configuration import variables

_LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]


def parse_url(name: str, schemes: tuple[str, ...], remedy: str) -> SplitResult | None:
    """Read a setting that is an address. An error leaves it out, since it may hold a password."""
    if not (value := variables.text(name)):
        return None
    try:
        url = urlsplit(value.rstrip("/"))
        if url.scheme in schemes and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} cannot be used. {remedy}")


def public_url() -> SplitResult | None:
    remedy = (
        "Set it to the address that visitors use, with no path, such as https://board.example.org."
    )
    url = parse_url("LEADERBOARD_URL", ("http", "https"), remedy)
    if url and (url.path or url.query or url.fragment or url.username):
        raise ImproperlyConfigured(f"LEADERBOARD_URL has more than a host and a port. {remedy}")
    return url


def allowed_hosts() -> list[str]:
    names = _LOOPBACK + variables.text("LEADERBOARD_ALLOWED_HOSTS").replace(",", " ").split()
    if url := public_url():
        names.append(url.netloc.removesuffix(f":{url.port}"))
    return names


def proxies() -> int:
    """Return the number of proxies. We speak no TLS, so an https address has at least one."""
    url = public_url()
    least = 1 if url and url.scheme == "https" else 0
    return variables.number("LEADERBOARD_PROXIES", default=least, least=least)


def is_public() -> bool:
    """Whether anyone but this machine's own users is meant to reach the site."""
    return bool(public_url() or proxies() or set(allowed_hosts()) - set(_LOOPBACK))
