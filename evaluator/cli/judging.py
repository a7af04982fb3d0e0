"""What `score` and `compare` share: opening their files, and the sandboxes to judge them in."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evaluator.benchmarks import HUMANEVAL, Benchmark
from evaluator.benchmarks.preparing import benchmark_named, chosen_benchmark
from evaluator.cli.terminal import say
from evaluator.errors import CannotJudge
from evaluator.samples.source import Source, open_source
from evaluator.sandbox.pool import Pool, usable_cores
from evaluator.sandbox.selftest import check_machine, open_pool, open_unconfined_pool


@contextmanager
def open_samples(
    path: str, options: argparse.Namespace, select: str, benchmark: Benchmark | None = None
) -> Iterator[Source]:
    """Read the file for the chosen benchmark, or else the one that it shows, or else HumanEval."""
    benchmark = benchmark or chosen_benchmark(options.benchmark, options.problem_file)
    follow = None if benchmark else benchmark_named
    with open_source(
        path,
        benchmark or HUMANEVAL,
        options.field,
        follow,
        id_field=options.id_field,
        select=select,
    ) as source:
        for note in source.findings.notes:
            say(f"note: {note}")
        yield source


def pool_for(options: argparse.Namespace, sources: Iterable[Source]) -> Pool:
    numpy = any(source.uses_numpy or source.benchmark is not HUMANEVAL for source in sources)
    # More would only starve one another, and come nearer the wall limit.
    workers = min(options.workers or usable_cores(), 4 * usable_cores())
    check_machine()
    if options.unconfined:
        return open_unconfined_pool(workers)
    try:
        return open_pool(workers, numpy=numpy)
    except CannotJudge as error:
        raise CannotJudge(f"{error} For code that you trust, there is --unconfined.") from error
