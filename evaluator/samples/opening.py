"""From a file or folder, through any compression and archive, to its format's rows."""

import io
import re
import shutil
import tarfile
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO

from evaluator.errors import BadInput
from evaluator.files import names
from evaluator.files.limits import OverLimit
from evaluator.samples import archives, streams
from evaluator.samples.formats import TEXT_FORMATS, delimited, parquet, source_files
from evaluator.samples.formats.json_documents import EXAMPLE
from evaluator.samples.formats.record import Context, Fault, Found, Row, Skip

DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
_DATA_FILE = re.compile(rf"(?:{'|'.join(map(re.escape, DATA_SUFFIXES))})(?:\.gz)?$", re.IGNORECASE)
_OTHER_KINDS = {
    b"7z\xbc\xaf": "a 7z archive. Pack it as a zip",
    b"\xfd7zXZ": "compressed with xz. Use gzip",
    b"Rar!": "a RAR archive. Pack it as a zip",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard. Use gzip",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Save it as CSV UTF-8",
    b"\x80\x04": "a pickle, which is not safe to open. Save its rows as JSONL",
    b"\x80\x05": "a pickle, which is not safe to open. Save its rows as JSONL",
    b"%PDF": "a PDF. Send the samples as JSONL",
    b"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull` to get the file itself",
    b"<!DOCTYPE": "a web page. Download the raw file instead",
    b"<html": "a web page. Download the raw file instead",
}


def rows_in(source: IO[bytes] | Path, context: Context) -> Found:
    """One pass, from the start. Raises BadInput where it cannot go on."""
    limits = context.limits
    context.findings.format = ""
    if isinstance(source, Path):
        yield from _from_archive(archives.open_folder(source, limits), context)
        return
    if source.seek(0, io.SEEK_END) > limits.file_bytes:
        raise limits.refusal("file_bytes")
    source.seek(0)
    head = streams.peek(source)
    is_packed = head.startswith(b"PK") or _is_tar(head) or streams.decompressed(source)[1]
    try:
        yield from _from_file(source, context, may_be_archive=True)
    except Exception as error:
        if not is_packed or not _is_damage(error):
            raise
        raise BadInput(f"The file is damaged or cut off ({error!s:.80}). Make it again.") from None


def _from_file(file: IO[bytes], context: Context, *, may_be_archive: bool) -> Found:
    limits, meter = context.limits, context.meter
    content, compression = streams.decompressed(streams.watched(file, meter))
    if compression:  # A browser may gzip a download again.
        content, _ = streams.decompressed(streams.watched(content, meter))
    head = streams.peek(content)
    if may_be_archive and _is_tar(head):
        yield from _from_archive(archives.open_tar(content, limits, meter), context)
    elif may_be_archive and head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with tempfile.TemporaryFile() if compression else io.BytesIO() as copy:
            if compression:  # A zip is read from its end, which a compressed stream lacks.
                shutil.copyfileobj(streams.Metered(content, limits, meter), copy)
            zipped = streams.watched(copy, meter) if compression else content
            yield from _from_archive(archives.open_zip(zipped, limits, meter), context)
    elif head.startswith(parquet.MAGIC):
        yield from parquet.read(content, context)
    else:
        yield from _from_text(content, head, context)
    if compression and compression not in context.findings.format:
        context.findings.format += f", {compression}"


def _from_text(content: IO[bytes], head: bytes, context: Context) -> Found:
    for magic, what in _OTHER_KINDS.items():
        if head.lstrip().startswith(magic):
            raise BadInput(f"The file is {what}.")
    text = streams.Text(content, context.limits, context.meter)
    for recognises, read in TEXT_FORMATS:
        if recognises(text.head):
            return read(text, context)
    if delimited.recognises(text.head, context.benchmark):  # By a team's own ids.
        return delimited.read(text, context)
    raise BadInput(
        f"Line 1: this is not JSON, nor CSV with a task_id column. Write lines like {EXAMPLE}."
    )


def _from_archive(archive: archives.Archive, context: Context) -> Found:
    if "xl/workbook.xml" in archive.names:
        raise BadInput("The file is an Excel workbook. Save it as CSV UTF-8.")
    if source_files.is_inspect_log(archive):
        yield from source_files.read_inspect_log(archive, context)
        return
    data = {name for name in archive.names if _DATA_FILE.search(name)}
    sources = source_files.sample_files(archive, context, beside_data=bool(data))
    if not data and not sources:
        raise BadInput(
            f"The {archive.kind} has no samples. Name each file after its problem, as in "
            "HumanEval_0.py or HumanEval_0/1.py."
        )
    if others := [name for name in archive.names if name not in data and name not in sources]:
        yield Skip("files that are not samples", f"{others[0]:.80}", len(others))
    if archive.hidden_count:
        yield Skip("hidden and system files", count=archive.hidden_count)
    for name, file in archive.open_each(data) if data else ():
        is_alone = len(data) == 1 and not sources
        yield from _from_member(name, streams.rewindable(file), context, is_alone=is_alone)
    if sources:
        yield from source_files.read_sources(archive, sources, context)
    if len(sources) > len(data):
        context.findings.format = f"{archive.kind} of source files"
    else:
        context.findings.format += f", in a {archive.kind}"


def _from_member(name: str, file: IO[bytes], context: Context, *, is_alone: bool) -> Found:
    """Beside others, a member that gives no row at all is left out, and is no fault."""
    path = source_files.read_path(name.removesuffix(".gz"), context)
    is_of_one_problem = path is not None and path.is_explicit
    around = {names.MEMBER: name} | (path.ids if path and is_of_one_problem else {})
    member = path.pattern if path and is_of_one_problem else f"{name:.120}"
    may_leave_out = not is_alone and not is_of_one_problem
    try:
        for found in _from_file(file, context, may_be_archive=False):
            if isinstance(found, Fault) and may_leave_out and ".jsonl" not in name:
                raise BadInput(str(found))
            if isinstance(found, Row):
                section = ": ".join(filter(None, [member, found.section]))
                found = replace(found, around={**found.around, **around}, section=section)
            if not isinstance(found, Skip):
                may_leave_out = may_leave_out and not isinstance(found, Row)
                found = replace(found, place=f"{name:.120}, {found.place.lower()}")
            yield found
    except OverLimit:
        raise
    except BadInput as error:
        if not may_leave_out:
            raise BadInput([f"{name:.120}: {fault}" for fault in error.faults]) from None
        yield Skip("data files that cannot be read", f"{name:.80} ({error.faults[0]:.120})")


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def _is_damage(error: Exception) -> bool:
    """The decompressors and archive readers report bad bytes in all of these ways."""
    kinds = (
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
        RecursionError,
        zlib.error,
        tarfile.TarError,
    )
    is_bad_data = isinstance(error, OSError) and error.errno in (None, 22)
    return is_bad_data or isinstance(error, kinds) or type(error).__name__ == "BadZipFile"
