"""The first page, which says who leads, and its tabs of charts, measures and reported scores."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.judging.models import Evaluation
from leaderboard.pages.board import downloads
from leaderboard.pages.board.table import table_of
from leaderboard.pages.board.view import BoardView
from leaderboard.pages.shared import columns, parameters
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import compare_link, kept_query
from leaderboard.pages.shared.menus import benchmark_menu, ranking_menu, ranks_at_least
from leaderboard.pages.shared.responses import redirect_to_ranking
from leaderboard.rankings.board import Row
from leaderboard.rankings.charts import by_model
from leaderboard.rankings.charts.scatter import scatter_plots
from leaderboard.rankings.charts.similarity import similarity
from leaderboard.rankings.fields import Entry
from leaderboard.rankings.headline import best_of_families, headline_of, overall_news
from leaderboard.rankings.overall import overall
from leaderboard.rankings.results import outdated_results
from leaderboard.submissions.models import Submission, Visibility

_QUEUE_SHOWN = 5


def _context(request: HttpRequest, view: BoardView, entries: Sequence[Entry]) -> dict[str, Any]:
    page = parameters.chosen_page(request, entries)
    return {"view": view, "benchmark": view.benchmark, "k": view.k, "page": page}


def ranking(request: HttpRequest) -> HttpResponse:
    if response := redirect_to_ranking(request):
        return response
    view = BoardView(request)
    benchmark = view.benchmark
    if response := download(request, benchmark.name, downloads.ranking(view, view.entries)):
        return response
    context = _context(request, view, view.entries)
    is_best_first = view.sort in ("", "rank", "-score") and not view.wants_reported
    context |= table_of(view, context["page"], with_bands=is_best_first)
    context |= view.listing.remember(("summary", benchmark.key, view.k), lambda: _summary(view))
    context |= {
        "menu": ranking_menu(request, view.public_listing, benchmark.name),
        "outdated": view.filters.narrow(context["outdated"]),
        "partial": view.filters.narrow(map(Row, view.board.partial)),
        "in_progress": _being_judged(benchmark),
        "in_review": _waiting_for_review(request, benchmark),
    }
    return render(request, "board/ranking.html", context)


def _summary(view: BoardView) -> dict[str, Any]:
    """Return what the first page says of the whole board, whatever its filters."""
    benchmark, rows = view.benchmark, view.board.rows
    families = best_of_families(rows)
    best = [row.submission for row in families.values()]
    return {
        "headline": headline_of(view.board, view.k),
        "harder": None if benchmark.extends else registry.companion_of(benchmark),
        "overall_news": overall_news(benchmark, overall(view.public_listing).board),
        "families": families if len(families) > 1 else {},
        "compare_families": compare_link(best, benchmark, view.k),
        "priced_on": sorted({row.model.priced_on for row in rows if row.model.priced_on}),
        "outdated": list(map(Row, outdated_results(Submission.objects.listed(), benchmark))),
    }


def _being_judged(benchmark: Benchmark) -> list[tuple[str, str]]:
    queued = Evaluation.objects.filter(
        status__in=Evaluation.UNFINISHED,
        is_main=True,
        is_rejudge=False,
        submission__visibility=Visibility.LISTED,
        benchmark=benchmark.answered.name,
    ).exclude(submission__owner=None)
    return list(queued.values_list("submission__key", "submission__model__name")[:_QUEUE_SHOWN])


def _waiting_for_review(request: HttpRequest, benchmark: Benchmark) -> list[Submission]:
    """Return, for a team's member, its submissions that are not on its board yet."""
    if not benchmark.is_teams_own or not request.user.is_authenticated:
        return []
    is_theirs = Q(owner=request.user) | Q(members=request.user)
    if not StoredBenchmark.objects.filter(is_theirs, name=benchmark.name).exists():
        return []
    waiting = Submission.objects.filter(benchmark=benchmark.name, visibility=Visibility.REVIEW)
    return list(waiting.select_related("model", "owner").order_by("pk")[:_QUEUE_SHOWN])


def charts(request: HttpRequest) -> HttpResponse:
    view = BoardView(request)
    benchmark, k = view.benchmark, view.k
    if response := download(request, benchmark.name, downloads.ranking(view, view.rows)):
        return response
    context, query = _context(request, view, view.rows), kept_query(benchmark, k)

    def draw() -> dict[str, Any]:
        intervals = by_model.scores_with_intervals(list(context["page"]), k, query)
        return scatter_plots(view.rows, benchmark, k, query) | {"intervals": intervals}

    if view.rows:
        key = ("charts", request.GET.urlencode(), benchmark.key)
        context["charts"] = view.listing.remember(key, draw)
    context["menu"] = benchmark_menu(
        request, benchmark.name, ranks_at_least(view.public_listing, 2)
    )
    return render(request, "board/charts.html", context)


def measures(request: HttpRequest) -> HttpResponse:
    view = BoardView(request, columns.OF_MEASURES, columns_parameter="measures")
    benchmark = view.benchmark
    table = downloads.similarity if request.GET.get("table") == "similarity" else downloads.measures
    if response := download(request, f"{benchmark.name}-measures", table(view)):
        return response
    context = _context(request, view, view.rows)
    shown, query = list(context["page"]), kept_query(benchmark, view.k)

    def draw() -> dict[str, Any]:
        return {
            "time": by_model.time_against_reference(shown, query),
            "findings": by_model.findings_by_family(shown, query),
            "references": by_model.reference_shares(shown, query),
            "similarity": similarity(view.rows),
        }

    context |= table_of(view, shown, with_bands=False) | {
        "menu": benchmark_menu(request, benchmark.name, ranks_at_least(view.public_listing, 1)),
        "being_timed": len([row for row in view.rows if row.result.is_being_timed]),
        "charts": view.listing.remember(("measures", request.GET.urlencode(), benchmark.key), draw),
    }
    return render(request, "board/measures.html", context)


def reported(request: HttpRequest) -> HttpResponse:
    view = BoardView(request, only_reported=True)
    name = view.benchmark.name
    if response := download(request, f"{name}-reported", downloads.reported(view)):
        return response
    menu = benchmark_menu(request, name, view.listing.claims)
    context = _context(request, view, view.claims) | {"menu": menu}
    return render(request, "board/reported.html", context)
