"""What a row's texts say about which problem it answers, whatever its id says."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from evaluator.benchmarks import Benchmark, Problem
from evaluator.cleanup import code_text
from evaluator.samples import contents


@dataclass(frozen=True, slots=True)
class Evidence:
    # The functions that a text defines, or the entry point that it is.
    functions: tuple[str, ...]
    text: str

    def fits(self, problem: Problem) -> bool:
        if self.functions:
            return problem.entry_point in self.functions
        return contents.uses_parameters(self.text, problem)


def evidence_in(text: str, benchmark: Benchmark) -> Evidence:
    if text in problems_by_entry_point(benchmark):
        return Evidence((text,), "")
    text = code_text.clipped(text)
    return Evidence(tuple(contents.defined_functions(text)), text)


def evidence_among(texts: Iterable[str], benchmark: Benchmark) -> list[Evidence]:
    """Of a row's texts, those that name a function or are a function's body."""
    found = (evidence_in(text, benchmark) for text in texts)
    return [each for each in found if each.functions or code_text.has_code(each.text)]


def problems_by_entry_point(benchmark: Benchmark) -> dict[str, list[str]]:
    return _by_entry_point(benchmark, benchmark.is_loaded)


@lru_cache(maxsize=64)
def _by_entry_point(benchmark: Benchmark, is_loaded: bool) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for problem in benchmark.outline.values():
        if problem.entry_point:
            found.setdefault(problem.entry_point, []).append(problem.task_id)
    return found
