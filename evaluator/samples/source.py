"""A file or folder of samples, opened by its path."""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput, DataUnavailable
from evaluator.files.limits import limits_from_environment
from evaluator.samples.archives import open_folder
from evaluator.samples.formats.record import Findings
from evaluator.samples.formats.source_files import SUFFIXES
from evaluator.samples.id_check import OTHER_PROBLEMS
from evaluator.samples.opening import DATA_SUFFIXES
from evaluator.samples.reading import Reading
from evaluator.samples.recognising import OtherBenchmark
from evaluator.samples.sample import Sample
from evaluator.text import printable

_SAMPLE_SUFFIXES = (*SUFFIXES, *DATA_SUFFIXES, ".gz")


@dataclass(frozen=True)
class Source:
    """A file that has been checked from end to end, and can be read again."""

    benchmark: Benchmark
    samples: Callable[[], Iterable[Sample]]
    findings: Findings
    samples_per_problem: Counter[str]
    uses_numpy: bool


@contextmanager
def open_source(
    path: str,
    benchmark: Benchmark,
    field: str = "",
    follow: Callable[[str], Benchmark] | None = None,
    *,
    id_field: str = "",
    select: str = "",
) -> Iterator[Source]:
    """With `follow`, the benchmark is only a guess, and gives way to one that the file shows."""
    with ExitStack() as stack:
        try:
            file = _open(path, stack)
            read = partial(Reading, file, name=path, field=field, id_field=id_field, select=select)
            try:
                source = _checked(read, benchmark, is_guess=bool(follow))
            except OtherBenchmark as other:
                if not follow or benchmark.name in other.names:
                    raise
                source = _checked(read, follow(other.names[0]), is_guess=False)
                others = ", ".join(other.names[1:])
                source.findings.note(
                    f"Read as {source.benchmark.title}."
                    + f" Other settings are {others}." * bool(others)
                )
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
        except BadInput as error:
            with_flag = f"{OTHER_PROBLEMS[:-1]}, or name their --problem-file."
            faults = (fault.replace(OTHER_PROBLEMS, with_flag) for fault in error.faults)
            raise BadInput([f"{path}: {fault}" for fault in faults]) from error
        yield source


def _checked(read: Callable[..., Reading], benchmark: Benchmark, *, is_guess: bool) -> Source:
    if not benchmark.extends:
        with suppress(DataUnavailable):  # Judging will say so, after any fault of the file's.
            benchmark.problems  # noqa: B018  The ids are checked against them.
    reading = read(benchmark, is_guess=is_guess)
    uses_numpy = bool(sum("numpy" in sample.text for sample in reading))
    return Source(
        benchmark, lambda: reading, reading.findings, reading.samples_per_problem, uses_numpy
    )


def open_as_one_file(path: str, stack: ExitStack) -> IO[bytes]:
    """A folder becomes a zip, with the same bytes for the same files."""
    import zipfile

    try:
        if not isinstance(opened := _open(path, stack), Path):
            return opened
        folder = open_folder(opened, limits_from_environment())
        # Only what could be samples: whatever else lies in the folder is not the site's to see.
        wanted = {name for name in folder.names if name.lower().endswith(_SAMPLE_SUFFIXES)}
        packed = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with zipfile.ZipFile(packed, "w") as archive:
            for name, file in folder.open_each(wanted):
                archive.writestr(
                    zipfile.ZipInfo(printable(name)), file.read(), zipfile.ZIP_DEFLATED
                )
        return packed
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def _open(path: str, stack: ExitStack) -> IO[bytes] | Path:
    if path != "-" and Path(path).is_dir():
        return Path(path)
    file = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
    if file.seekable():
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    limit = limits_from_environment().file_bytes
    while copy.tell() <= limit and (part := file.read(2**20)):
        copy.write(part)
    return copy
