"""The data folder, and the secret key that an embedded site keeps there."""

import fcntl
import os
import secrets
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from evaluator.home import data_folder, write_atomically
from leaderboard.configuration import variables

KEY_REMEDY = "Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"


def writable_folder() -> Path:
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
    if key := variables.text("LEADERBOARD_SECRET_KEY"):
        if len(key) < 50 or len(set(key)) < 5:
            raise ImproperlyConfigured(
                f"LEADERBOARD_SECRET_KEY needs 50 or more random characters. {KEY_REMEDY}"
            )
        return key
    path = folder / "secret-key"
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Processes that start together must share one key.
        if not path.exists() or not path.stat().st_size:
            write_atomically(path, secrets.token_urlsafe(50).encode())
    finally:
        os.close(lock)
    return path.read_text().strip()
