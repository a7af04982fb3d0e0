"""What templates say of a benchmark."""

from django import template
from django.utils.text import get_text_list

from evaluator.benchmarks import Benchmark
from evaluator.statistics.power import size_in_words
from leaderboard.benchmarks import registry

register = template.Library()
register.filter("timed_on", registry.timed_on)


@register.filter
def titles(benchmarks: list[Benchmark]) -> str:
    return get_text_list([benchmark.title for benchmark in benchmarks], "and")


@register.filter
def fitness(benchmark: Benchmark) -> dict[str, object]:
    """Return what a team's benchmark can be trusted to show, and its limits."""
    problems = list(benchmark.problems.values())
    if not problems:  # Deleted just now.
        return {}
    return {
        "size": size_in_words(len(problems)),
        "sharing": len([problem for problem in problems if problem.shares_process]),
        "cpu_seconds": max(problem.limits.cpu_seconds for problem in problems),
        "memory_bytes": max(problem.limits.memory_bytes for problem in problems),
    }
