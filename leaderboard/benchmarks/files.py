"""Pinned benchmark files, passed between hosts through the database."""

from collections.abc import Collection
from contextlib import suppress

from evaluator.benchmarks import Benchmark, sources
from evaluator.benchmarks.sources import PinnedFile
from evaluator.errors import DataUnavailable
from leaderboard.benchmarks.models import DataFile


def gather(wanted: Collection[PinnedFile]) -> set[PinnedFile]:
    """Copy files to and from the database, and return those that this host then has."""
    stored = DataFile.objects.filter(pk__in=[file.sha256 for file in wanted])
    shared = set(stored.values_list("pk", flat=True))
    found = set()
    for file in wanted:
        content = sources.find(file)
        if content is None and file.sha256 in shared:
            sources.keep(file, bytes(stored.get(pk=file.sha256).content))
            content = sources.find(file)
        elif content is not None and file.sha256 not in shared:
            DataFile.objects.bulk_create([DataFile(file.sha256, content)], ignore_conflicts=True)
        if content is not None:
            found.add(file)
    return found


def is_here(benchmark: Benchmark) -> bool:
    """Whether its problems can be read with no download."""
    return not benchmark.sources or gather(benchmark.sources) == set(benchmark.sources)


def with_texts(benchmark: Benchmark) -> Benchmark:
    """Load its problems for a page to show, if their files can be had at once."""
    is_blank = benchmark.task_ids and not benchmark.is_loaded
    if is_blank and is_here(benchmark):
        with suppress(DataUnavailable):
            benchmark.problems  # noqa: B018
    return benchmark
