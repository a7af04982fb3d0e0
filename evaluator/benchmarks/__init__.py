"""The benchmarks, by name."""

from evaluator.benchmarks.benchmark import Benchmark, Problem
from evaluator.benchmarks.humaneval import HUMANEVAL

BENCHMARKS = {benchmark.name: benchmark for benchmark in (HUMANEVAL,)}

__all__ = ["BENCHMARKS", "HUMANEVAL", "Benchmark", "Problem"]
