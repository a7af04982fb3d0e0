"""Public files that are pinned by commit and checksum, and fetched when first needed."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from evaluator.errors import DataUnavailable
from evaluator.home import data_folder, write_atomically

_FILES_URL = "https://raw.githubusercontent.com"
_ATTEMPTS = 3
_PAUSE_SECONDS = 0.5
_SILENCE_SECONDS, _WHOLE_SECONDS = 15, 300
_MAX_BYTES = 256 * 2**20


@dataclass(frozen=True)
class PinnedFile:
    repo: str
    commit: str
    path: str
    sha256: str

    @property
    def place(self) -> str:
        """Where it lies in a mirror, and among the downloads."""
        return f"{self.repo}/{self.path}"

    @property
    def url(self) -> str:
        base = os.environ.get("LEADERBOARD_FILES_URL") or _FILES_URL
        return f"{base}/{self.repo}/{self.commit}/{quote(self.path)}"

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def from_download(self, content: bytes) -> bytes:
        return content


def is_offline() -> bool:
    return os.environ.get("LEADERBOARD_OFFLINE", "").lower() not in ("", "0", "false", "no")


def find(file: PinnedFile) -> bytes | None:
    """From the downloads or the mirror, never the network. A damaged copy counts as none."""
    if (content := _read_checked(_kept(file), file)) is not None:
        return content
    mirrored = _mirrored(file)
    if mirrored and (content := _read_checked(mirrored, file)) is not None:
        _keep(file, content)
    return content


def fetch(file: PinnedFile, title: str) -> bytes:
    """Raises DataUnavailable, with one line that says how to add the file by hand."""
    if (content := find(file)) is not None:
        return content
    try:
        if is_offline():
            raise OSError("LEADERBOARD_OFFLINE is set")
        content = _with_retries(lambda: _download(file))
    except OSError as error:
        reason = str(getattr(error, "reason", error))
        if (mirrored := _mirrored(file)) and mirrored.exists():
            reason += "; the mirror's copy has the wrong checksum"
        raise DataUnavailable(
            f"{title} could not be fetched ({reason}). Download {file.url} to {_kept(file)}, or "
            "set LEADERBOARD_MIRROR to a folder that has it."
        ) from error
    _keep(file, content)
    return content


def _kept(file: PinnedFile) -> Path:
    return data_folder() / "downloads" / file.place


def _mirrored(file: PinnedFile) -> Path | None:
    mirror = os.environ.get("LEADERBOARD_MIRROR")
    return Path(mirror, file.place).expanduser() if mirror else None


def _read_checked(path: Path, file: PinnedFile) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if file.matches(content) else None


def _keep(file: PinnedFile, content: bytes) -> None:
    try:
        write_atomically(_kept(file), content)
    except OSError:
        return  # A read-only data folder costs a fetch each time, and nothing worse.


def _with_retries(attempt: Callable[[], bytes]) -> bytes:
    for number in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except OSError as error:
            status = getattr(error, "status", None) or 500
            if status < 500 and status != 429:
                raise
            time.sleep(_PAUSE_SECONDS * 2**number)
    return attempt()


def _download(file: PinnedFile) -> bytes:
    # Imported here because it is slow to load, and most runs download nothing.
    from http.client import HTTPException
    from urllib.request import urlopen

    deadline = time.monotonic() + _WHOLE_SECONDS
    received = bytearray()
    try:
        with urlopen(file.url, timeout=_SILENCE_SECONDS) as response:
            while part := response.read1(2**16):
                received += part
                if len(received) > _MAX_BYTES or time.monotonic() > deadline:
                    raise OSError("the download is too large or too slow")
    except (HTTPException, ValueError) as error:
        raise OSError(f"the download broke off: {error!r}") from error
    content = file.from_download(bytes(received))
    if not file.matches(content):
        raise OSError("the download has the wrong checksum")
    return content
