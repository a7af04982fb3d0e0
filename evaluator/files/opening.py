"""From a file, a folder or rows in memory, through any compression and archive, to rows."""

import io
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

from evaluator.errors import BadInput
from evaluator.files import archives, formats, json_rows, members, shapes, streams
from evaluator.files.json_stream import Node
from evaluator.files.limits import SPARE_ROWS
from evaluator.files.rows import Context, Fault, Found, Row, Skip

RowSource = IO[bytes] | Path | list[dict[str, Any]]
MAX_FAULTS = 10
# A file of up to this size is parsed only once.
_KEPT_BYTES, _KEPT_ROWS = 8 * 2**20, 5000
# The decompressors and archive readers report bad bytes in all of these ways.
_DAMAGE = (EOFError, ValueError, NotImplementedError, OverflowError, RecursionError, zlib.error)


class Passes:
    """Goes through a file's rows as often as its reader needs, within the limits."""

    def __init__(self, source: RowSource, context: Context) -> None:
        self._source, self.context = source, context
        self._kept: list[Row | Skip | Fault] | None = None
        # The format's own faults, as of the last pass.
        self.faults: list[str] = []

    def rows(self) -> Iterator[Row]:
        """Yield the rows alone. Each that could be a sample earns the file more time."""
        for found in self.everything():
            if isinstance(found, Row):
                if shapes.could_be_sample(found, self.context.clues):
                    self.context.meter.allow_for_sample()
                yield found

    def everything(self) -> Found:
        if self._kept is not None:
            yield from self._kept
            return
        limits, meter = self.context.limits, self.context.meter
        kept, is_small, self.faults = [], True, []
        for count, found in enumerate(_rows_in(self._source, self.context)):
            if count > limits.samples + SPARE_ROWS:
                raise limits.refusal("samples")
            meter.check()
            is_small = count < _KEPT_ROWS and meter.byte_count < _KEPT_BYTES
            if is_small:
                kept.append(found)
            if isinstance(found, Fault):
                self.faults.append(str(found))
            yield found
            if len(self.faults) == MAX_FAULTS:
                break
        self._kept = kept if is_small else None


def _rows_in(source: RowSource, context: Context) -> Found:
    """Make one pass, from the start. Raise BadInput where it cannot go on."""
    context.format = ""
    if isinstance(source, Path):
        return members.read(archives.open_folder(source, context.limits), context)
    if isinstance(source, list):
        nodes = (Node(f"Line {number}", row) for number, row in enumerate(source, start=1))
        return json_rows.read(nodes, context)
    return _from_file(source, context)


def _from_file(file: IO[bytes], context: Context) -> Found:
    if file.seek(0, io.SEEK_END) > context.limits.file_bytes:
        raise context.limits.refusal("file_bytes")
    file.seek(0)
    head = file.read(512)
    is_packed = head.startswith(b"PK") or _is_tar(head) or streams.compression_of(head)
    try:
        yield from _from_content(file, context)
    except Fault as fault:  # One after which its reader cannot go on.
        yield fault
    except Exception as error:
        if not is_packed or not _is_damage(error):
            raise
        raise BadInput(f"The file is damaged or cut off ({error!s:.80}). Make it again.") from None


def _from_content(file: IO[bytes], context: Context) -> Found:
    file.seek(0)
    content, compression = streams.unpacked(file, context.meter)
    if _is_tar(content.peek()):
        yield from members.read(archives.open_tar(file, context.meter), context)
    elif content.peek().startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with streams.on_disk(content) if compression else nullcontext(file) as zipped:
            yield from members.read(archives.open_zip(zipped, context.meter), context)
    else:
        yield from formats.read(content, context)
    context.add_to_format(compression)


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def _is_damage(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno in (None, 22):
        return True
    is_zips = type(error).__name__ in ("BadZipFile", "ZstdError")
    return is_zips or isinstance(error, (*_DAMAGE, tarfile.TarError))
