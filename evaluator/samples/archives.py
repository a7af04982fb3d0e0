"""A folder, a zip and a tar, behind one face. Nothing is ever extracted to the disk."""

import io
import os
import re
import sys
import tarfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self, cast

from evaluator.errors import BadInput
from evaluator.files.limits import FileLimits
from evaluator.samples.streams import Metered
from evaluator.samples.work import WorkMeter

_SPARE_ENTRIES = 10_000
_DIRECTORY_BYTES_PER_ENTRY = 150
_TAR_HEADER_BYTES = 2**20
_CLUTTER = re.compile(r"(?:^|[/\\])(?:(?:__MACOSX|__pycache__)(?:[/\\]|$)|\.[^./\\])")
_NUMBERED_FILE = re.compile(r"\d\D*\.(?:py|cpp|go|java|js|txt|md|json)$")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_SAMPLE_SUFFIX = re.compile(rb"\.(?:py|cpp|go|java|js|txt|md)")
_STORED, _DEFLATE, _ZSTANDARD = 0, 8, 93


@dataclass(frozen=True)
class Archive:
    kind: str
    # Of its ordinary files, without those that operating systems leave behind.
    names: list[str]
    # Opens the named files in turn. Each is valid until the next is asked for.
    open_each: Callable[[set[str]], Iterator[tuple[str, IO[bytes]]]]
    # How many of those were left behind, or are hidden.
    hidden_count: int = 0


def _naturally(name: str) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _listed(entries: Iterable[tuple[str, int]], limits: FileLimits) -> tuple[list[str], int]:
    """The ordinary files' names, and the number of hidden files."""
    names, total, hidden_count = [], 0, 0
    for count, (name, size) in enumerate(entries):
        total += size + len(name)
        if total > limits.unpacked_bytes:
            raise limits.refusal("unpacked_bytes")
        if count > limits.samples + _SPARE_ENTRIES:
            raise limits.refusal("samples")
        if _CLUTTER.search(name):
            hidden_count += 1
        elif name:
            if len(name) > 500:
                raise BadInput(
                    "A file in the archive has a name of over 500 characters. Rename it."
                )
            names.append(name)
    if len(set(names)) < len(names):
        raise BadInput("The archive has two files of one name. Give each sample its own.")
    return names, hidden_count


def open_folder(folder: Path, limits: FileLimits) -> Archive:
    def entries() -> Iterator[tuple[str, int]]:
        for parent, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if not _CLUTTER.search(name)]
            for path in (Path(parent, name) for name in files):
                if path.is_file():
                    yield f"{top}/{path.relative_to(folder)}", path.stat().st_size

    def open_each(wanted: set[str]) -> Iterator[tuple[str, IO[bytes]]]:
        for name in sorted(wanted, key=_naturally):
            with open(folder / name.partition("/")[2], "rb") as file:
                yield name, file

    top = folder.resolve().name.lstrip(".") or "samples"
    names, hidden_count = _listed(entries(), limits)
    return Archive("folder", names, open_each, hidden_count)


class _DirectoryGuard:
    """zipfile reads a zip's whole directory at once, and makes an object of every entry."""

    def __init__(self, file: IO[bytes], limits: FileLimits, meter: WorkMeter) -> None:
        self._file, self._limits, self._meter = file, limits, meter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, count: int = -1) -> bytes:
        entries = self._limits.samples + _SPARE_ENTRIES
        if count > entries * _DIRECTORY_BYTES_PER_ENTRY:
            raise self._limits.refusal("samples")
        data = self._file.read(count)
        if data.startswith(_DIRECTORY_ENTRY):
            if (listed := data.count(_DIRECTORY_ENTRY)) > entries:
                raise self._limits.refusal("samples")
            likely_samples = min(listed, len(_SAMPLE_SUFFIX.findall(data)))
            self._meter.expect_listing(likely_samples, listed - likely_samples)
        return data


def open_zip(file: IO[bytes], limits: FileLimits, meter: WorkMeter) -> Archive:
    # Inspect compresses its logs with Zstandard, which zipfile learned in Python 3.14.
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    guarded = _DirectoryGuard(file, limits, meter)
    archive = zipfile.ZipFile(cast(IO[bytes], guarded))
    members = archive.infolist()
    names, hidden_count = _listed(
        ((each.filename, each.file_size) for each in members if not each.is_dir()), limits
    )

    def open_each(wanted: set[str]) -> Iterator[tuple[str, IO[bytes]]]:
        for name in sorted(wanted, key=_naturally):
            member = archive.getinfo(name)
            if member.flag_bits & 1:
                raise BadInput("The zip has a password. Pack it again without one.")
            if member.compress_type == _ZSTANDARD:
                yield name, _unpack_zstandard(file, member, limits)
            elif member.compress_type in (_STORED, _DEFLATE):
                with archive.open(member) as content:
                    yield name, content
            else:
                raise BadInput("The zip uses a rare compression. Pack it again with plain deflate.")

    return Archive("zip", names, open_each, hidden_count)


def _unpack_zstandard(file: IO[bytes], member: Any, limits: FileLimits) -> IO[bytes]:
    """Not through zipfile, which for this method would unpack without bound."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    if max(member.file_size, member.compress_size) > limits.row_characters:
        raise limits.row_refusal(f"{member.filename:.80}")
    file.seek(member.header_offset + 26)
    file.seek(sum(int.from_bytes(file.read(2), "little") for _ in range(2)), io.SEEK_CUR)
    try:
        with zstd.ZstdFile(io.BytesIO(file.read(member.compress_size))) as content:
            return io.BytesIO(content.read(member.file_size))
    except zstd.ZstdError as error:
        raise BadInput(f"The zip is damaged ({error}). Make it again.") from None


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


def open_tar(file: IO[bytes], limits: FileLimits, meter: WorkMeter) -> Archive:
    def members() -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
        file.seek(0)
        stream = Metered(file, limits, meter)
        stream.ceiling = _TAR_HEADER_BYTES
        with tarfile.open(
            fileobj=cast(IO[bytes], stream), mode="r|", tarinfo=_StrictHeader
        ) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                stream.ceiling = archive.offset + _TAR_HEADER_BYTES
                if member.size and _NUMBERED_FILE.search(member.name[-200:]):
                    meter.allow_for_sample()  # A tar is listed before any sample is read.
                if (member.islnk() or member.issym()) and not _CLUTTER.search(member.name):
                    raise BadInput("The tar holds links. Pack it with `tar -h --hard-dereference`.")
                yield archive, member
        stream.ceiling = limits.unpacked_bytes
        while stream.read(2**20):  # A gzip's checksum is at its very end.
            pass

    def open_each(wanted: set[str]) -> Iterator[tuple[str, IO[bytes]]]:
        for archive, member in members():
            if (
                member.name in wanted
                and member.isreg()
                and (content := archive.extractfile(member))
            ):
                yield member.name, content

    entries = ((each.name if each.isreg() else "", each.size) for _, each in members())
    names, hidden_count = _listed(entries, limits)
    return Archive("tar", names, open_each, hidden_count)
