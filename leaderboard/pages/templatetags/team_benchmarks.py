"""What a team's benchmark can be trusted to show."""

from dataclasses import dataclass

from django import template

from evaluator.benchmarks import Benchmark
from evaluator.statistics.power import size_in_words

register = template.Library()


@dataclass(frozen=True)
class Fitness:
    size: str
    # The number of problems whose tests share the answer's process.
    sharing: int
    cpu_seconds: float
    memory_bytes: int


@register.filter
def fitness(benchmark: Benchmark) -> Fitness | None:
    if not (problems := list(benchmark.problems.values())):  # Deleted just now.
        return None
    return Fitness(
        size_in_words(len(problems)),
        sum(each.shares_process for each in problems),
        max(each.limits.cpu_seconds for each in problems),
        max(each.limits.memory_bytes for each in problems),
    )
