"""The samples file named on the command line."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

from evaluator.benchmarks import Benchmark
from evaluator.errors import BadInput
from evaluator.samples.reading import read_samples
from evaluator.samples.sample import Sample


@dataclass(frozen=True)
class Source:
    """A file that has been checked from end to end, and can be read again."""

    file: IO[bytes]
    benchmark: Benchmark
    samples_per_problem: Counter[str]
    uses_numpy: bool

    def samples(self) -> Iterator[Sample]:
        self.file.seek(0)
        return read_samples(self.file, self.benchmark)


@contextmanager
def open_source(path: str, benchmark: Benchmark) -> Iterator[Source]:
    with ExitStack() as stack:
        try:
            file: IO[bytes] = (
                sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            )
            if not file.seekable():
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
                file.seek(0)
            counts = Counter(sample.task_id for sample in read_samples(file, benchmark))
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
        except BadInput as error:
            raise BadInput([f"{path}: {fault}" for fault in error.faults]) from error
        yield Source(file, benchmark, counts, False)
