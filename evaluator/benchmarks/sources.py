"""Public files that are pinned by commit and checksum, and fetched when first needed."""

import hashlib
import io
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from evaluator.errors import BadInput, DataUnavailable
from evaluator.home import data_folder, write_atomically

_FILES_URL = "https://raw.githubusercontent.com"
_ARCHIVES_URL = "https://codeload.github.com"
_MAX_BYTES = 256 * 2**20
# Repositories that have moved. The new name is tried when the old one is not found.
_MOVED_TO = {"THUDM/CodeGeeX": "zai-org/CodeGeeX"}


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


@dataclass(frozen=True)
class PinnedFolder(PinnedFile):
    """Kept as a zip. Its checksum is that of `sha256sum`'s listing of its files, sorted by name."""

    @property
    def place(self) -> str:
        return f"{self.repo}/{self.path}.zip"

    @property
    def url(self) -> str:
        base = os.environ.get("LEADERBOARD_FILES_URL") or _ARCHIVES_URL
        return f"{base}/{self.repo}/zip/{self.commit}"

    def matches(self, content: bytes) -> bool:
        files = _files_in(content, lambda name: name.partition("/")[2])
        lines = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
        return super().matches("".join(lines).encode())

    def from_download(self, content: bytes) -> bytes:
        """Return the folder alone, out of the archive of its whole commit."""
        import zipfile

        def within(name: str) -> str:
            path = name.partition("/")[2]
            return path.removeprefix(f"{self.path}/") if path.startswith(f"{self.path}/") else ""

        folder = io.BytesIO()
        with zipfile.ZipFile(folder, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in _files_in(content, within).items():
                archive.writestr(f"{Path(self.path).name}/{name}", data)
        return folder.getvalue()


def _files_in(content: bytes, rename: Callable[[str], str]) -> dict[str, bytes]:
    """Return those that `rename` gives a name. Empty if the zip is damaged or too large."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [m for m in archive.infolist() if rename(m.filename) and not m.is_dir()]
            if sum(member.file_size for member in members) > _MAX_BYTES:
                return {}
            return {rename(member.filename): archive.read(member) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return {}


def is_offline() -> bool:
    value = os.environ.get("LEADERBOARD_OFFLINE", "").strip().lower()
    if value in ("1", "true", "yes", "on", "t", "y"):
        return True
    if value in ("", "0", "false", "no", "off", "f", "n"):
        return False
    raise BadInput(f"LEADERBOARD_OFFLINE is {value!r}. Set it to 1 or 0.")


def find(file: PinnedFile) -> bytes | None:
    """Return a sound copy from the downloads or the mirror, and never from the network."""
    if (content := _read_checked(_kept(file), file)) is not None:
        return content
    mirrored = _mirrored(file)
    if mirrored and (content := _read_checked(mirrored, file)) is not None:
        keep(file, content)
    return content


def fetch(file: PinnedFile, title: str) -> bytes:
    """Return the file's content, or raise DataUnavailable with how to add it by hand."""
    if (content := find(file)) is not None:
        return content
    try:
        if is_offline():
            raise OSError("LEADERBOARD_OFFLINE is set")
        content = _download(file)
    except OSError as error:
        reason = str(error)
        if (mirrored := _mirrored(file)) and mirrored.exists():
            fault = "has the wrong checksum" if os.access(mirrored, os.R_OK) else "may not be read"
            reason += f"; the mirror's copy {fault}"
        elif mirrored:
            reason += f"; there is no {mirrored}"
        remedy = f"Set LEADERBOARD_MIRROR to a folder that has {file.place}"
        if not isinstance(file, PinnedFolder):
            remedy += f", or download {file.url} to {_kept(file)}"
        raise DataUnavailable(f"{title} could not be fetched ({reason}). {remedy}.") from error
    keep(file, content)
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


def keep(file: PinnedFile, content: bytes) -> None:
    try:
        write_atomically(_kept(file), content)
    except OSError:
        return  # A read-only data folder costs a fetch each time, and nothing worse.


def _download(file: PinnedFile) -> bytes:
    # It is slow to load, and most runs download nothing.
    from evaluator.benchmarks.downloading import NotFound, download

    def checked(content: bytes) -> bytes:
        content = file.from_download(content)
        if not file.matches(content):
            raise OSError("the download has the wrong checksum")
        return content

    try:
        return download(file.url, _MAX_BYTES, checked)
    except NotFound:
        if file.repo not in _MOVED_TO:
            raise
    return _download(replace(file, repo=_MOVED_TO[file.repo]))
