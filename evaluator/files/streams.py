"""A file's bytes, decompressed and within the limits."""

import bz2
import gzip
import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from evaluator.errors import BadInput
from evaluator.files.limits import WorkMeter


class Metered(io.RawIOBase):
    """Refuses to read past the limits on time and size, or past a tar's nearer `ceiling`."""

    def __init__(self, file: IO[bytes] | io.BufferedIOBase, meter: WorkMeter) -> None:
        self._file, self._meter, self._position = file, meter, 0
        self.ceiling = meter.limits.unpacked_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), 2**20))
        self._position += len(data)
        self._meter.byte_count += len(data)
        self._meter.check()
        if self._position > self._meter.limits.unpacked_bytes:
            raise self._meter.limits.refusal("unpacked_bytes")
        if self._position > self.ceiling:
            raise BadInput("The archive has a header of over 1 MB. Pack it again with plain `tar`.")
        buffer[: len(data)] = data
        return len(data)


def compression_of(head: bytes) -> str:
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    return "bzip2" if re.match(rb"BZh[1-9]1AY", head) else ""


def unpacked(file: IO[bytes], meter: WorkMeter) -> "tuple[io.BufferedReader[Metered], str]":
    """Return the content, whose first 64 KB `peek` shows, and the name of any compression."""
    content = io.BufferedReader(Metered(file, meter), 2**16)
    outermost = compression_of(content.peek())
    for _ in range(2):  # A browser may gzip a download again.
        if compression := compression_of(content.peek()):
            inner = gzip.open(content) if compression == "gzip" else bz2.open(content)  # noqa: SIM115
            content = io.BufferedReader(Metered(inner, meter), 2**16)
    return content, outermost


@contextmanager
def on_disk(content: IO[bytes]) -> Iterator[IO[bytes]]:
    """Copy a stream to a temporary file, for a format that is read from its end."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(content, copy)
        copy.seek(0)
        yield copy
