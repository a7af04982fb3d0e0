"""The benchmarks with pinned data, by name. HumanEval-V and private ones are made from a file."""

from evaluator.benchmarks.benchmark import Benchmark
from evaluator.benchmarks.humaneval import HUMANEVAL
from evaluator.benchmarks.humaneval_next import HUMANEVAL_NEXT
from evaluator.benchmarks.humaneval_plus import HUMANEVAL_PLUS
from evaluator.benchmarks.humaneval_x import HUMANEVAL_X
from evaluator.benchmarks.problem import Problem

BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in (HUMANEVAL, HUMANEVAL_PLUS, HUMANEVAL_NEXT, *HUMANEVAL_X)
}


def judged_on(benchmark: Benchmark) -> list[Benchmark]:
    """Return every benchmark that can judge answers to this one, itself first."""
    return [benchmark, *(other for other in BENCHMARKS.values() if other.extends is benchmark)]


__all__ = [
    "BENCHMARKS",
    "HUMANEVAL",
    "HUMANEVAL_NEXT",
    "HUMANEVAL_PLUS",
    "HUMANEVAL_X",
    "Benchmark",
    "Problem",
    "judged_on",
]
