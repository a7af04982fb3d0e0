"""From a file's bytes to its text, whatever its compression and encoding, in bounded memory."""

import bz2
import gzip
import io
import json
import re
from collections.abc import Callable
from typing import IO, Any, cast

from evaluator.errors import BadInput
from evaluator.files.limits import FileLimits
from evaluator.samples.work import WorkMeter

_COMPRESSIONS: dict[bytes, tuple[str, Callable[[Any], Any]]] = {
    b"\x1f\x8b": ("gzip", lambda file: gzip.GzipFile(fileobj=file, mode="rb")),
    **{b"BZh%d1AY" % level: ("bzip2", bz2.BZ2File) for level in range(1, 10)},
}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Metered(io.RawIOBase):
    """Refuses to read past the unpacked limit, or past a nearer `ceiling`."""

    def __init__(self, file: IO[bytes], limits: FileLimits, meter: WorkMeter | None = None) -> None:
        self._file = file
        self._limits = limits
        self._meter = meter or WorkMeter(limits)
        self.position = 0
        self.ceiling = limits.unpacked_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), 2**20))
        self.position += len(data)
        self._meter.count_bytes(len(data))
        if self.position > self._limits.unpacked_bytes:
            raise self._limits.refusal("unpacked_bytes")
        if self.position > self.ceiling:
            raise BadInput("The archive has a header of over 1 MB. Pack it again with plain `tar`.")
        buffer[: len(data)] = data
        return len(data)


class _Watched:
    def __init__(self, file: IO[bytes], meter: WorkMeter) -> None:
        self._file, self._meter = file, meter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, count: int = -1) -> bytes:
        self._meter.check()
        return self._file.read(count)


def watched(file: IO[bytes], meter: WorkMeter) -> IO[bytes]:
    """For a decompressor's input, of which it can use up any amount without giving a byte."""
    return cast(IO[bytes], _Watched(file, meter))


def peek(file: IO[bytes], count: int = 512) -> bytes:
    head = file.read(count)
    file.seek(0)
    return head


def decompressed(file: IO[bytes]) -> tuple[IO[bytes], str]:
    """The content, and the name of the compression if there was one."""
    head = peek(file)
    for magic, (name, opener) in _COMPRESSIONS.items():
        if head.startswith(magic):
            return opener(file), name
    return file, ""


def _not_text(place: str) -> BadInput:
    return BadInput(f"{place} is not UTF-8 or UTF-16 text. Save the file as UTF-8.")


def decoded(content: bytes, place: str) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise _not_text(place) from None


class Text:
    """A stream of characters that knows its line, and can be looked into before it is read."""

    def __init__(self, file: IO[bytes], limits: FileLimits, meter: WorkMeter | None = None) -> None:
        start = peek(file, 2**15)
        encoding = json.detect_encoding(start)
        self.head = start.decode(encoding, "ignore")
        errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
        self.meter = meter or WorkMeter(limits)
        buffered = io.BufferedReader(Metered(file, limits, self.meter), 2**16)
        self._stream = io.TextIOWrapper(buffered, encoding, errors, newline="")
        self._lines = 1

    def read(self, count: int) -> str:
        return self._checked(self._stream.read, count)

    def readline(self, limit: int) -> str:
        return self._checked(self._stream.readline, limit)

    def _checked(self, read: Callable[[int], str], count: int) -> str:
        try:
            text = read(count)
        except UnicodeError:
            raise _not_text(f"The text after line {self._lines}") from None
        if not text.isascii() and (bad := _UNDECODED.search(text)):
            line = self._lines + text.count("\n", 0, bad.start())
            raise _not_text(f"Line {line}")
        self._lines += text.count("\n")
        return text


class _Rewindable(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._start = io.BytesIO(file.read(2**18))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._start.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def rewindable(file: IO[bytes]) -> IO[bytes]:
    """A tar's member cannot seek, but recognising a format only ever goes back to its start."""
    return cast(IO[bytes], _Rewindable(file))
