"""Addresses that pages make by the hundred."""

from collections.abc import Callable, Iterable
from urllib.parse import quote, urlencode

from django.urls import reverse

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.judging.models import Evaluation
from leaderboard.submissions.models import Submission


def _kept(benchmark: Benchmark | None, k: int) -> dict[str, object]:
    named: dict[str, object] = {"benchmark": benchmark.name} if benchmark else {}
    return named | ({"k": k} if k > 1 else {})


def kept_query(benchmark: Benchmark | None, k: int) -> str:
    """Return the query that carries a reader's benchmark and k to another page."""
    return f"?{urlencode(_kept(benchmark, k))}" if benchmark or k > 1 else ""


def compare_link(submissions: Iterable[Submission], benchmark: Benchmark, k: int) -> str:
    query = _kept(benchmark, k) | {"s": [submission.key for submission in submissions]}
    return f"{reverse('compare')}?{urlencode(query, doseq=True)}"


def answers_link(evaluation: Evaluation, k: int = 1, **wanted: str) -> Callable[[str], str]:
    """Return a function from a task_id to its page, at a sample with the `cause` or `verdict`."""
    query = _kept(None, k) | {name: value for name, value in wanted.items() if value}
    if evaluation.benchmark_id != registry.DEFAULT.name:
        query["benchmark"] = evaluation.benchmark_id
    if not evaluation.cleaned:
        query["mode"] = evaluation.mode
    suffix = f"?{urlencode(query)}" if query else ""
    prefix = reverse("answers", args=[evaluation.submission.key, "_"]).removesuffix("_")
    return lambda task_id: prefix + quote(task_id) + suffix
