"""What the address asks for. A value that makes no sense falls back, or is not found."""

import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from evaluator.benchmarks import Benchmark
from evaluator.statistics.pass_at_k import usual_ks
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.files import with_texts
from leaderboard.rankings.board import Board, Row
from leaderboard.rankings.results import Result

_PAGE_SIZE = 50


def whole_number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 and int(text) > 0 else None


def chosen_page(request: HttpRequest, items: Sequence[Any] | QuerySet[Any]) -> "Page[Any]":
    # An export is searched in the browser, so its tables are whole.
    size = sys.maxsize if hasattr(request, "is_export") else _PAGE_SIZE
    return Paginator(items, size).get_page(request.GET.get("page"))


def chosen_k(request: HttpRequest) -> int:
    return whole_number(request, "k") or 1


def shown_k(request: HttpRequest, largest: int, reported: Collection[int] = ()) -> int:
    """Return the chosen k, or 1 if a ranking's page would be empty at that. A download keeps it."""
    k = chosen_k(request)
    return k if k <= largest or k in reported or "format" in request.GET else 1


def k_choices(benchmark: Benchmark, largest: int, chosen: int) -> list[int]:
    return sorted({*usual_ks(largest, benchmark.ks), largest, chosen})


def chosen_benchmark(request: HttpRequest, default: str = registry.DEFAULT.name) -> Benchmark:
    return benchmark_named(request, request.GET.get("benchmark") or default)


def benchmark_named(request: HttpRequest, name: str) -> Benchmark:
    if (benchmark := registry.find(name, request.user)) is None:
        raise Http404
    return with_texts(benchmark)


def in_chosen_mode(request: HttpRequest, result: Result) -> Result | None:
    """Return the result as cleaned or as submitted. A misspelt mode is not found."""
    mode = request.GET.get("mode") or "cleaned"
    if mode not in ("cleaned", "as_submitted"):
        raise Http404
    return result if mode == "cleaned" else result.as_submitted


def ticked_rows(request: HttpRequest, board: Board) -> dict[str, Row]:
    """Return the ticked rows by their submissions' keys, in the order in which they were ticked."""
    return {key: board.by_key[key] for key in request.GET.getlist("s") if key in board.by_key}


def ticked_elsewhere(ticked: dict[str, Row], shown: Iterable[object]) -> list[Row]:
    """Return those with no row on this page, which need a hidden field to stay ticked."""
    here = {entry.submission.key for entry in shown if isinstance(entry, Row)}
    return [row for key, row in ticked.items() if key not in here]
