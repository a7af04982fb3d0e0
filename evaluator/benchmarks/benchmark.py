"""A benchmark and its problems."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from evaluator.sandbox.jobs import Limits, Suite
from evaluator.sources import PinnedFile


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
    # The benchmark whose problems this one tests further, so that the same answers serve both.
    extends: "Benchmark | None" = None
    # What must be fetched before `problems` can be read.
    source: PinnedFile | None = None
    # About as many as one core judges in a second.
    samples_per_batch: int = 100

    @property
    def outline(self) -> Mapping[str, Problem]:
        """Problems with this benchmark's ids and functions, which need no download."""
        return (self.extends or self).problems

    @cached_property
    def problems(self) -> Mapping[str, Problem]:
        """By task_id, in the benchmark's own order. Raises DataUnavailable."""
        return {problem.task_id: problem for problem in self.load()}

    def with_time_limit(self, cpu_seconds: float) -> "Benchmark":
        wall_seconds = max(15, 5 * cpu_seconds)
        problems = [
            replace(
                each,
                limits=replace(each.limits, cpu_seconds=cpu_seconds, wall_seconds=wall_seconds),
            )
            for each in self.problems.values()
        ]
        return replace(self, load=lambda: problems)
