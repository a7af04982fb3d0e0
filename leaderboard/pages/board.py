"""The first page: which model leads, and the ranked table."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.judging.models import Evaluation
from leaderboard.pages.shared import parameters, ranked_table
from leaderboard.pages.shared.benchmark_menu import benchmark_menu
from leaderboard.pages.shared.board_downloads import as_records
from leaderboard.pages.shared.board_view import BoardView
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import compare_link, kept_query
from leaderboard.rankings import reported
from leaderboard.rankings.headline import best_of_families, headline_of
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.results import outdated_results
from leaderboard.submissions.models import Submission, Visibility

_QUEUE_SHOWN = 5


def board(request: HttpRequest) -> HttpResponse:
    if request.GET.get("benchmark") == registry.language_tracks()[0].family:
        return redirect(reverse("languages") + kept_query(None, parameters.chosen_k(request)))
    view = BoardView(request, current_listing())
    benchmark = view.benchmark
    if response := download(request, benchmark.name, lambda: as_records(view, _entries(view))):
        return response

    # Only its menu of benchmarks differs between visitors.
    own = [each.key for each in registry.open_to(request.user).values() if each.is_teams_own]
    content = view.listing.remember(
        ("page", request.GET.urlencode(), benchmark.key, *own),
        lambda: render_to_string("board/ranking.html", _ranking(request, view), request),
    )
    context = {
        "benchmark": benchmark,
        "k": view.k,
        "content": content,
        "in_progress": _being_judged(benchmark),
        "in_review": _waiting_for_review(request, benchmark),
    }
    return render(request, "board/page.html", context)


def _entries(view: BoardView) -> list[ranked_table.Entry]:
    """Reported scores are there if asked for, if a search finds them, or if nothing is measured."""
    if view.wants_reported:
        return reported.among(view.rows, view.claims, view.sort)
    if view.filters.q or not view.board.rows:
        return [*view.rows, *reported.among([], view.claims, view.sort)]
    return list(view.rows)


def _ranking(request: HttpRequest, view: BoardView) -> dict[str, Any]:
    benchmark, rows = view.benchmark, view.board.rows
    page = parameters.chosen_page(request, _entries(view))
    is_best_first = view.sort in ("", "rank", "-score") and not view.wants_reported
    headline, families = view.listing.remember(
        ("headline", benchmark.key, view.k),
        lambda: (headline_of(view.board, view.k), best_of_families(rows)),
    )
    outdated = view.listing.remember(
        ("outdated", benchmark.key),
        lambda: outdated_results(Submission.objects.listed(), benchmark),
    )
    companion = registry.companion_of(benchmark)
    return {
        "view": view,
        "benchmark": benchmark,
        "k": view.k,
        "menu": benchmark_menu(request, view.listing, benchmark.name),
        "headline": headline,
        "harder": None if benchmark.extends else companion,
        "families": families if len(families) > 1 else {},
        "compare_families": compare_link(
            [row.result.submission for row in families.values()], benchmark, view.k
        ),
        "page": page,
        "groups": ranked_table.grouped(view, page, with_bands=is_best_first),
        "ticked_elsewhere": ranked_table.ticked_elsewhere(view, page),
        "priced_on": sorted({row.model.priced_on for row in rows if row.model.priced_on}),
        "outdated": list(filter(view.filters.admits_result, outdated)),
        "partial": list(filter(view.filters.admits_result, view.board.partial)),
    }


def _being_judged(benchmark: Benchmark) -> list[tuple[str, str]]:
    queued = Evaluation.objects.filter(
        status__in=Evaluation.UNFINISHED,
        is_main=True,
        is_rejudge=False,
        submission__visibility=Visibility.LISTED,
        benchmark=(benchmark.extends or benchmark).name,
    ).exclude(submission__owner=None)
    return list(queued.values_list("submission__key", "submission__model__name")[:_QUEUE_SHOWN])


def _waiting_for_review(request: HttpRequest, benchmark: Benchmark) -> list[Submission]:
    """A team is told of its colleagues' submissions that are not on its board yet."""
    if not benchmark.is_teams_own or not request.user.is_authenticated:
        return []
    is_theirs = Q(owner=request.user) | Q(members=request.user)
    if not StoredBenchmark.objects.filter(is_theirs, name=benchmark.name).exists():
        return []
    waiting = Submission.objects.filter(benchmark=benchmark.name, visibility=Visibility.REVIEW)
    return list(waiting.select_related("model", "owner").order_by("pk")[:_QUEUE_SHOWN])
