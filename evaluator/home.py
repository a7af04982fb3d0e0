"""Where the data folder is, and how files get into it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if no error is raised."""
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(8).hex()}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read. Other processes see all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_bytes(content)
