"""From `--benchmark` and `--problem-file`, or else from the samples, to a benchmark to judge on."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from evaluator.benchmarks import HUMANEVAL, Benchmark, preparing
from evaluator.benchmarks.preparing import NAMES, NAMES_IN_BRIEF, benchmark_named
from evaluator.cli.source import Source, open_source
from evaluator.cli.terminal import say
from evaluator.sandbox.pool import Pool

__all__ = [
    "NAMES",
    "NAMES_IN_BRIEF",
    "benchmark_name",
    "benchmark_named",
    "chosen_benchmark",
    "made_ready",
    "open_samples",
]


def benchmark_name(text: str) -> str:
    if text not in NAMES:
        raise argparse.ArgumentTypeError(f"{text!r} is unknown. Use {NAMES_IN_BRIEF}")
    return text


def chosen_benchmark(options: argparse.Namespace) -> Benchmark | None:
    return preparing.chosen_benchmark(options.benchmark, options.problem_file)


@contextmanager
def open_samples(
    path: str, benchmark: Benchmark | None, field: str, *, id_field: str = "", select: str = ""
) -> Iterator[Source]:
    """With no benchmark, the one that the file shows that it answers, and otherwise HumanEval."""
    follow = None if benchmark else benchmark_named
    with open_source(
        path, benchmark or HUMANEVAL, field, follow, id_field=id_field, select=select
    ) as source:
        yield source


def made_ready(benchmark: Benchmark, pool: Pool, timeout: float | None) -> Benchmark:
    return preparing.made_ready(benchmark, pool, timeout, say)
