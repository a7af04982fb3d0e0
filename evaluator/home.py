"""Where the data folder is, and how files get into it."""

import os
import tempfile
from pathlib import Path

_PROJECT = Path(__file__).resolve().parent.parent


def checkout() -> Path | None:
    """The source tree that this code runs from, or None when it is installed."""
    marks = ("manage.py", "pyproject.toml")
    return _PROJECT if all((_PROJECT / mark).is_file() for mark in marks) else None


def examples_folder() -> Path:
    """In a wheel, they are inside this package."""
    return (checkout() or Path(__file__).resolve().parent) / "examples"


def data_folder() -> Path:
    if chosen := os.environ.get("LEADERBOARD_HOME"):
        return Path(chosen).expanduser().resolve()
    if tree := checkout():
        return tree / ".data"
    from platformdirs import user_data_path

    return user_data_path("humaneval-leaderboard")


def write_atomically(path: Path, content: bytes) -> None:
    """Other processes see the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
