"""A folder, a zip and a tar, behind one face. Nothing is ever extracted to the disk."""

import os
import re
import sys
import tarfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, Self, cast

from evaluator.errors import BadInput
from evaluator.files import streams
from evaluator.files.limits import SPARE_ROWS, FileLimits, WorkMeter

_DIRECTORY_BYTES_PER_ENTRY = 150
# About what it takes to list one member of a zip.
_SECONDS_PER_ENTRY = 2e-5
_TAR_HEADER_BYTES = 2**20
_CLUTTER = re.compile(r"(?:^|[/\\])(?:(?:__MACOSX|__pycache__)(?:[/\\]|$)|\.[^./\\])")
_NUMBERED_FILE = re.compile(r"\d\D*\.(?:py|cpp|go|java|js|txt|md|json)$")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_SAMPLE_SUFFIX = re.compile(rb"\.(?:py|cpp|go|java|js|txt|md)")
_STORED, _DEFLATE, _ZSTANDARD = 0, 8, 93
Members = Iterator[tuple[str, IO[bytes]]]


class Archive:
    """Lists its `entries`, which are names and sizes, within the limits."""

    def __init__(
        self,
        kind: str,
        entries: Iterable[tuple[str, int]],
        open_each: Callable[[set[str]], Members],
        limits: FileLimits,
    ) -> None:
        self.kind = kind
        # Opens the named files in turn. Each is valid until the next is asked for.
        self.open_each = open_each
        # Its ordinary files, and the number that are hidden or that an operating system left.
        self.names: list[str] = []
        self.hidden_count = 0
        total = 0
        for count, (name, size) in enumerate(entries):
            total += size + len(name)
            if total > limits.unpacked_bytes:
                raise limits.refusal("unpacked_bytes")
            if count > limits.samples + SPARE_ROWS:
                raise limits.refusal("samples")
            if _CLUTTER.search(name):
                self.hidden_count += 1
            elif len(name) > 500:
                raise BadInput(
                    "A file in the archive has a name of over 500 characters. Rename it."
                )
            elif name:
                self.names.append(name)
        if len(set(self.names)) < len(self.names):
            raise BadInput("The archive has two files of one name. Give each sample its own.")


def _natural_order(name: str) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def open_folder(folder: Path, limits: FileLimits) -> Archive:
    def entries() -> Iterator[tuple[str, int]]:
        for parent, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if not _CLUTTER.search(name)]
            for path in (Path(parent, name) for name in files):
                if path.is_file():
                    yield f"{top}/{path.relative_to(folder)}", path.stat().st_size

    def open_each(wanted: set[str]) -> Members:
        for name in sorted(wanted, key=_natural_order):
            with open(folder / name.partition("/")[2], "rb") as file:
                yield name, file

    top = folder.resolve().name.lstrip(".") or "samples"
    return Archive("folder", entries(), open_each, limits)


class _DirectoryGuard:
    """Applies the limits before zipfile parses a zip's directory, which it does in one call."""

    def __init__(self, file: IO[bytes], meter: WorkMeter) -> None:
        self._file, self._meter = file, meter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, count: int = -1) -> bytes:
        self._meter.check()
        limits = self._meter.limits
        most_entries = limits.samples + SPARE_ROWS
        if count > most_entries * _DIRECTORY_BYTES_PER_ENTRY:
            raise limits.refusal("samples")
        data = self._file.read(count)
        if data.startswith(_DIRECTORY_ENTRY):
            entries = data.count(_DIRECTORY_ENTRY)
            if entries > most_entries:
                raise limits.refusal("samples")
            likely_samples = min(entries, len(_SAMPLE_SUFFIX.findall(data)))
            self._meter.check(seconds_ahead=_SECONDS_PER_ENTRY * (entries - likely_samples))
            self._meter.allow(2 * _SECONDS_PER_ENTRY * likely_samples)
        return data


def open_zip(file: IO[bytes], meter: WorkMeter) -> Archive:
    # Inspect compresses its logs with Zstandard, which zipfile learned in Python 3.14.
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    archive = zipfile.ZipFile(cast(IO[bytes], _DirectoryGuard(file, meter)))

    def open_each(wanted: set[str]) -> Members:
        for name in sorted(wanted, key=_natural_order):
            member = archive.getinfo(name)
            if member.flag_bits & 1:
                raise BadInput("The zip has a password. Pack it again without one.")
            if member.compress_type not in (_STORED, _DEFLATE, _ZSTANDARD):
                raise BadInput("The zip uses a rare compression. Pack it again with plain deflate.")
            with archive.open(member) as content:
                yield name, content

    entries = ((info.filename, info.file_size) for info in archive.infolist() if not info.is_dir())
    return Archive("zip", entries, open_each, meter.limits)


class _StrictHeader(tarfile.TarInfo):
    """Reports a damaged header, which tarfile would take for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


def open_tar(file: IO[bytes], meter: WorkMeter) -> Archive:
    def members() -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
        file.seek(0)
        content, _ = streams.unpacked(file, meter)
        content.raw.ceiling = _TAR_HEADER_BYTES
        with tarfile.open(fileobj=content, mode="r|", tarinfo=_StrictHeader) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                content.raw.ceiling = archive.offset + _TAR_HEADER_BYTES
                if member.size and _NUMBERED_FILE.search(member.name[-200:]):
                    meter.allow_for_sample()  # A tar is listed before any sample is read.
                if (member.islnk() or member.issym()) and not _CLUTTER.search(member.name):
                    raise BadInput("The tar holds links. Pack it with `tar -h --hard-dereference`.")
                yield archive, member
        content.raw.ceiling = meter.limits.unpacked_bytes
        while content.read(2**20):  # A gzip's checksum is at its very end.
            pass

    def open_each(wanted: set[str]) -> Members:
        for archive, member in members():
            if member.name in wanted and member.isreg():
                yield member.name, cast(IO[bytes], archive.extractfile(member))

    entries = ((member.name if member.isreg() else "", member.size) for _, member in members())
    return Archive("tar", entries, open_each, meter.limits)
