"""Reads samples from a file in any format that we know, checking it as it streams."""

import io
import re
import shutil
import tarfile
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from evaluator.benchmarks import HUMANEVAL, HUMANEVAL_NEXT, Benchmark
from evaluator.errors import BadInput
from evaluator.samples import archives, recognising, streams, task_ids
from evaluator.samples.formats import TEXT_FORMATS, source_files
from evaluator.samples.formats.json_documents import EXAMPLE
from evaluator.samples.formats.record import Context, Fault, Findings, Record
from evaluator.samples.limits import FileLimits, limits_from_environment
from evaluator.samples.sample import Sample

MAX_FAULTS = 10
_DATA_FILE = re.compile(r"\.(?:jsonl?|ndjson|[ct]sv)(?:\.gz)?$", re.IGNORECASE)
_EVALPLUS_NAME = re.compile(r"(.+?)_[a-z]+_temp_(\d+\.\d+)")
_OTHER_KINDS = {
    b"PAR1": "a Parquet file. Save its rows as JSONL",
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


class Reading:
    """One pass over a file or folder. It raises BadInput, perhaps after yielding good samples.

    That is an OtherBenchmark where the file answers another. `is_guess`: nobody chose this one.
    """

    def __init__(
        self,
        source: IO[bytes] | Path,
        benchmark: Benchmark,
        *,
        name: str = "",
        field: str = "",
        limits: FileLimits | None = None,
        is_guess: bool = False,
        teams_own: Sequence[Benchmark] = (),
    ) -> None:
        self.findings = Findings()
        self.samples_per_problem: Counter[str] = Counter()
        self._source, self._name = source, name
        self._context = Context(
            benchmark, limits or limits_from_environment(), field, self.findings
        )
        self._teams_own = teams_own
        self._is_in_doubt = is_guess and benchmark is HUMANEVAL

    def __iter__(self) -> Iterator[Sample]:
        faults: list[str] = []
        count = 0
        try:
            for found in self._records():
                if isinstance(found, Record):
                    count += len(found.texts)
                    if count > self._context.limits.samples:
                        raise self._context.limits.refusal("samples")
                    checked = self._check(found)
                    if not isinstance(checked, Fault):
                        yield from checked
                        continue
                    found = checked
                faults.append(f"{found.place}: {found.message}")
                if len(faults) == MAX_FAULTS or self.findings.field_choices:
                    break
        except recognising.OtherBenchmark:
            raise
        except BadInput as error:
            faults += error.faults
        self._conclude(faults)

    def _check(self, record: Record) -> list[Sample] | Fault:
        benchmark, limits = self._context.benchmark, self._context.limits
        if names := recognising.answered_by(record, benchmark, self._name):
            if (benchmark.extends or benchmark).name in names:
                self._is_in_doubt = False
            elif not self.samples_per_problem:
                raise recognising.mismatch(names, benchmark)
            else:
                raise BadInput(
                    f"{record.place}: this answers {recognising.title_of(names[0])}, and those "
                    f"before it {benchmark.title}. Give each benchmark a file of its own."
                )
        task_id = task_ids.resolve(record.task_id, benchmark)
        if task_id is None:
            teams = () if self.samples_per_problem else self._teams_own
            if names := [each.name for each in teams if record.task_id in list(each.outline)]:
                message = f"The file answers a team’s benchmark. Choose {' or '.join(names)}."
                raise recognising.OtherBenchmark(message, names)
            known = list(benchmark.outline)
            message = f"unknown task_id {record.task_id!r:.60}. Use {known[0]} to {known[-1]}."
            if self._is_in_doubt and not self.samples_per_problem:
                message += " For other problems, name their benchmark or their --problem-file."
            return Fault(record.place, message)
        imports = benchmark.family == HUMANEVAL_NEXT.family and record.fields.get("imports")
        if not isinstance(imports := imports or "", str):
            return Fault(record.place, '"imports" is not text. Give its lines as one string.')
        for text in (imports + each for each in record.texts):
            if 4 * len(text) > limits.sample_bytes < len(text.encode(errors="surrogatepass")):
                raise limits.refusal("sample_bytes", record.place)
        if record.texts:
            self.samples_per_problem[task_id] += len(record.texts)
        # A row with several replies would otherwise repeat them all in each line of `--out`.
        fields = record.fields
        if len(record.texts) > 1:
            fields = {name: value for name, value in fields.items() if not isinstance(value, list)}
        return [Sample(task_id, text, fields, imports) for text in record.texts]

    def _conclude(self, faults: list[str]) -> None:
        if faults:
            raise BadInput(
                [
                    fault.encode(errors="backslashreplace").decode().replace("\0", " ")
                    for fault in faults
                ]
            )
        if not self.samples_per_problem:
            raise BadInput(f"The file holds no samples. Each line should look like {EXAMPLE}.")
        if self._is_in_doubt and (doubt := recognising.doubt_about(self.samples_per_problem)):
            self.findings.note(doubt)
        if named := _EVALPLUS_NAME.match(Path(self._name[-200:]).name):
            self.findings.learn(named[1].replace("--", "/"), named[2])

    def _records(self) -> Iterator[Record | Fault]:
        limits = self._context.limits
        if isinstance(self._source, Path):
            yield from self._from_archive(archives.open_folder(self._source, limits))
            return
        if self._source.seek(0, io.SEEK_END) > limits.file_bytes:
            raise limits.refusal("file_bytes")
        self._source.seek(0)
        head = streams.peek(self._source)
        is_packed = head.startswith(b"PK") or _is_tar(head) or streams.decompressed(self._source)[1]
        try:
            yield from self._from_file(self._source, may_be_archive=True)
        except Exception as error:
            if not is_packed or not _is_damage(error):
                raise
            raise BadInput(
                f"The file is damaged or cut off ({error!s:.80}). Make it again."
            ) from None

    def _from_file(self, file: IO[bytes], *, may_be_archive: bool) -> Iterator[Record | Fault]:
        limits = self._context.limits
        content, compression = streams.decompressed(file)
        if compression:
            content, _ = streams.decompressed(content)  # A browser may gzip a download again.
        head = streams.peek(content)
        if may_be_archive and _is_tar(head):
            yield from self._from_archive(archives.open_tar(content, limits))
        elif may_be_archive and head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with tempfile.TemporaryFile() if compression else io.BytesIO() as copy:
                if compression:  # A zip is read from its end, which a compressed stream lacks.
                    shutil.copyfileobj(streams.Metered(content, limits), copy)
                yield from self._from_archive(
                    archives.open_zip(copy if compression else content, limits)
                )
        else:
            yield from self._from_text(content, head)
        if compression:
            self.findings.format += f", {compression}"

    def _from_text(self, content: IO[bytes], head: bytes) -> Iterator[Record | Fault]:
        for magic, what in _OTHER_KINDS.items():
            if head.lstrip().startswith(magic):
                raise BadInput(f"The file is {what}.")
        text = streams.Text(content, self._context.limits)
        for recognises, read in TEXT_FORMATS:
            if recognises(text.head):
                return read(text, self._context)
        raise BadInput(
            f"Line 1: this is not JSON, nor CSV with a task_id column. Write lines like {EXAMPLE}."
        )

    def _from_archive(self, archive: archives.Archive) -> Iterator[Record | Fault]:
        context = self._context
        if "xl/workbook.xml" in archive.names:
            raise BadInput("The file is an Excel workbook. Save it as CSV UTF-8.")
        data = [name for name in archive.names if _DATA_FILE.search(name)]
        if source_files.is_inspect_log(archive):
            yield from source_files.read_inspect_log(archive, context)
        elif files := source_files.sample_files(archive, context, beside_data=bool(data)):
            yield from source_files.read_sources(archive, files, context)
        elif len(data) == 1:
            for self._name, file in archive.open_each(set(data)):
                yield from self._from_file(streams.rewindable(file), may_be_archive=False)
            self.findings.format += f", in a {archive.kind}"
        elif data:
            listed = ", ".join(f"{name:.60}" for name in data[:4])
            raise BadInput(f"The {archive.kind} has {len(data)} data files ({listed}). Choose one.")
        else:
            raise BadInput(
                f"The {archive.kind} has no samples. Name each file after its problem, as in "
                "HumanEval_0.py or HumanEval_0/1.py."
            )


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
