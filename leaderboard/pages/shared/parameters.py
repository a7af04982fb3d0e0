"""What the address asks for. A value that makes no sense falls back, or is not found."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from evaluator.benchmarks import Benchmark
from evaluator.statistics.pass_at_k import usual_ks
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.files import with_texts
from leaderboard.submissions.models import Submission

_PAGE_SIZE = 50


def whole_number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 and int(text) > 0 else None


def chosen_page(request: HttpRequest, items: Sequence[Any] | QuerySet[Any]) -> "Page[Any]":
    return Paginator(items, _PAGE_SIZE).get_page(request.GET.get("page"))


def chosen_k(request: HttpRequest) -> int:
    return whole_number(request, "k") or 1


def k_choices(benchmark: Benchmark, largest: int, chosen: int) -> list[int]:
    return sorted({*usual_ks(largest, benchmark.ks), largest, chosen})


def chosen_benchmark(request: HttpRequest, default: str = registry.DEFAULT.name) -> Benchmark:
    return benchmark_named(request, request.GET.get("benchmark") or default)


def benchmark_named(request: HttpRequest, name: str) -> Benchmark:
    if (benchmark := registry.find(name, request.user)) is None:
        raise Http404
    return with_texts(benchmark)


def wants_as_submitted(request: HttpRequest) -> bool:
    """A misspelt mode is not found, since falling back would give other verdicts in silence."""
    if (mode := request.GET.get("mode", "")) not in ("", "cleaned", "as_submitted"):
        raise Http404
    return mode == "as_submitted"


def visible_submission(request: HttpRequest, key: str) -> Submission:
    visible = Submission.objects.open_to(request.user).select_related("model", "owner", "upload")
    return get_object_or_404(visible, key=key)


def own_or_visible_submission(request: HttpRequest, key: str) -> Submission:
    """For a page that shows nothing of its benchmark, which its owner may have had to leave."""
    visible = Submission.objects.own_or_open_to(request.user)
    return get_object_or_404(visible.select_related("model", "owner", "upload"), key=key)
