"""The samples named on the command line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evaluator.benchmarks import Benchmark
from evaluator.cli.terminal import say
from evaluator.samples import source
from evaluator.samples.source import Source, open_as_one_file

__all__ = ["Source", "open_as_one_file", "open_source"]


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
    """As the library's, and it prints the reader's notes."""
    choices = {"id_field": id_field, "select": select}
    with source.open_source(path, benchmark, field, follow, **choices) as opened:
        for note in opened.findings.notes or ():
            say(f"note: {note}")
        yield opened
