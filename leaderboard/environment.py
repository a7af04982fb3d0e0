"""Reads settings from environment variables. A bad value fails at start, with the remedy."""

import os
import secrets
import sqlite3
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from evaluator.errors import BadInput
from evaluator.home import data_folder
from evaluator.samples.limits import FileLimits, limits_from_environment


def file_limits() -> FileLimits:
    try:
        return limits_from_environment()
    except BadInput as error:
        raise ImproperlyConfigured(str(error)) from error


def flag(name: str, *, default: bool) -> bool:
    text = os.environ.get(name, "").strip().lower()
    if text not in ("", "0", "1", "false", "true"):
        raise ImproperlyConfigured(f"{name} is {text!r}. Set it to 1 or 0.")
    return text in ("1", "true") if text else default


def is_public() -> bool:
    """Whether the site answers to any name but this machine's own."""
    names = os.environ.get("LEADERBOARD_ALLOWED_HOSTS", "").replace(",", " ").split()
    return bool(public_url() or set(names) - {"localhost", "127.0.0.1", "[::1]"})


def public_url() -> SplitResult | None:
    text = os.environ.get("LEADERBOARD_URL", "").strip()
    if not text:
        return None
    url = urlsplit(text.rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path:
        raise ImproperlyConfigured(
            f"LEADERBOARD_URL is {text!r}. Set it to the address that visitors use, with no "
            "path, such as https://board.example.org."
        )
    return url


def home() -> Path:
    folder = data_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be written ({error.strerror}). "
            "Set LEADERBOARD_HOME to a folder that can."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    if key := os.environ.get("LEADERBOARD_SECRET_KEY"):
        return key
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):  # Another process got there first; its key stands.
                os.link(draft.name, path)
    return path.read_text().strip()


def database(folder: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL")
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
    try:
        return dict(dj_database_url.parse(url, conn_max_age=60, conn_health_checks=True))
    except ValueError as error:
        raise ImproperlyConfigured(
            "DATABASE_URL cannot be parsed. Percent-encode any / : @ # in its password."
        ) from error


def _journal_mode() -> str:
    """WAL lets reads go on during a write, but had a rare corruption race until these versions."""
    version = sqlite3.sqlite_version_info
    fixed = (
        version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45)
    )
    return "WAL" if fixed else "TRUNCATE"
