"""The benchmarks, by name."""

from evaluator.benchmarks.benchmark import Benchmark, Problem
from evaluator.benchmarks.humaneval import HUMANEVAL
from evaluator.benchmarks.humaneval_plus import HUMANEVAL_PLUS

BENCHMARKS = {benchmark.name: benchmark for benchmark in (HUMANEVAL, HUMANEVAL_PLUS)}


def judged_on(benchmark: Benchmark) -> list[Benchmark]:
    """Every benchmark that can judge answers to this one, itself first."""
    return [benchmark, *(each for each in BENCHMARKS.values() if each.extends is benchmark)]


__all__ = ["BENCHMARKS", "HUMANEVAL", "HUMANEVAL_PLUS", "Benchmark", "Problem", "judged_on"]
