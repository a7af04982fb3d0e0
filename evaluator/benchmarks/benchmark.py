"""A benchmark and its problems."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from evaluator.sandbox.jobs import Limits, Suite


@dataclass(frozen=True)
class Problem:
    task_id: str
    prompt: str
    entry_point: str
    reference: str
    test: str
    suite: Suite
    limits: Limits


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    # Changes with the data. Scores from different versions are never ranked together.
    version: str
    load: Callable[[], list[Problem]]

    @cached_property
    def problems(self) -> Mapping[str, Problem]:
        """By task_id, in the benchmark's own order. Raises DataUnavailable."""
        return {problem.task_id: problem for problem in self.load()}
