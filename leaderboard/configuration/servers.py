"""The database, the broker and the mail server."""

import sqlite3
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from leaderboard.configuration import address, variables

_ESCAPING = "Percent-encode any / : @ # in its password."
# Without these, a server that vanishes without closing its sockets hangs its clients for hours.
_POSTGRESQL_OPTIONS = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}
# The older lines of SQLite that were given the fix.
_WAL_FIXED_IN = {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}


def database(folder: Path) -> dict[str, Any]:
    url = variables.text("DATABASE_URL")
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": folder / "leaderboard.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A transaction that starts as a read fails at once if it later needs the lock.
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": f"PRAGMA journal_mode={_journal_mode()}",
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME. "
            "Leave it unset to use SQLite."
        )
    from psycopg2 import ProgrammingError, extensions  # An embedded site need not load it.

    try:
        urlsplit(url).port  # noqa: B018  libpq would take a password's start for the port.
        options: dict[str, Any] = extensions.parse_dsn(url)
    except (ValueError, ProgrammingError):  # Its message may quote the password.
        raise ImproperlyConfigured(f"DATABASE_URL cannot be parsed. {_ESCAPING}") from None
    own = {key: options.pop(key.lower(), "") for key in ("USER", "PASSWORD", "HOST", "PORT")}
    return own | {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": options.pop("dbname", ""),
        "CONN_MAX_AGE": 60,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": _POSTGRESQL_OPTIONS | options,
    }


def _journal_mode() -> str:
    """Choose WAL, which lets reads go on during a write, if its rare corruption race is fixed."""
    version = sqlite3.sqlite_version_info
    fixed = version >= _WAL_FIXED_IN.get(version[:2], (3, 51, 3))
    return "WAL" if fixed else "TRUNCATE"


def redis_url() -> str:
    remedy = (
        f"It must look like redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS. {_ESCAPING} "
        "Leave it unset to keep the queue in the data folder."
    )
    url = address.parse_url("CELERY_BROKER_URL", ("redis", "rediss"), remedy)
    if url and not (url.path[1:] or "0").isdecimal():
        raise ImproperlyConfigured(f"CELERY_BROKER_URL must end in a database's number. {remedy}")
    return variables.text("CELERY_BROKER_URL")


def email() -> dict[str, Any]:
    """Return Django's settings for the mail server, or nothing if there is none."""
    ports = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
    remedy = (
        f"It must look like smtp+starttls://USER:PASSWORD@HOST, or smtps:// or smtp://. {_ESCAPING}"
    )
    url = address.parse_url("LEADERBOARD_EMAIL_URL", tuple(ports), remedy)
    if url is None:
        return {}
    if (site := address.public_url()) is None:
        # A link built from the request's Host header could be pointed anywhere.
        raise ImproperlyConfigured(
            "LEADERBOARD_EMAIL_URL is set, so set LEADERBOARD_URL too: the links in mail need it."
        )
    return {
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": url.port or ports[url.scheme],
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp+starttls",
        "EMAIL_USE_SSL": url.scheme == "smtps",
        "EMAIL_TIMEOUT": 10,
        "DEFAULT_FROM_EMAIL": variables.text("LEADERBOARD_EMAIL_FROM")
        or f"leaderboard@{site.hostname}",
    }
