"""One model: every score that it has here, and those reported elsewhere."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from leaderboard.benchmarks import registry
from leaderboard.benchmarks.files import with_texts
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.board_downloads import about_scores
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import answers_link, compare_link, kept_query
from leaderboard.rankings import profile
from leaderboard.rankings.board import Row, build_board
from leaderboard.rankings.charts import by_model, by_problem
from leaderboard.rankings.languages import by_language
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.problems import by_topic, difficulties
from leaderboard.rankings.results import Result
from leaderboard.rankings.signs import in_words
from leaderboard.submissions.models import Model, Origin


def model(request: HttpRequest, slug: str) -> HttpResponse:
    """Of listed submissions only, on each benchmark that the visitor may see."""
    found, listing = get_object_or_404(Model, slug=slug), current_listing()
    results = {
        benchmark: own
        for benchmark in registry.open_to(request.user).values()
        if (own := [r for r in listing.results(benchmark) if r.submission.model_id == found.pk])
    }
    if not results:
        raise Http404
    asked = parameters.chosen_benchmark(request)
    benchmark = next((each for each in results if each.name == asked.name), next(iter(results)))
    named = [own for own in results[benchmark] if own.submission.key == request.GET.get("s")]
    shown = _standing_for(named or results[benchmark], listing)
    benchmark = with_texts(benchmark)
    k = parameters.chosen_k(request)
    k = k if k <= shown.scores.largest_k else 1
    every_result = [result for own in results.values() for result in own]
    topics = by_topic(shown.scores, difficulties(listing, benchmark))
    if request.GET.get("table") == "topics":
        table = (asdict(each) | about_scores(benchmark, 1) for each in topics)
    else:
        table = (_as_record(result) for result in every_result)
    if response := download(request, found.name, lambda: table):
        return response

    board = build_board(benchmark, k, listing)
    row = _row_of(shown, board.rows)
    rivals = profile.nearest_rivals(row, board) if row else []
    context: dict[str, Any] = {
        "model": found,
        "benchmark": benchmark,
        "k": k,
        "shown": shown,
        "score": shown.scores.at(k),
        "row": row,
        "ranked": len(board.rows),
        "results": [_line(result, listing) for result in every_result],
        "means": [e for e in by_language(listing) if e.mean and e.submission.model_id == found.pk],
        "rivals": [
            (each, compare_link([shown.submission, each.row.result.submission], benchmark, k))
            for each in rivals
        ],
        "reported": found.reported_scores.order_by("benchmark", "k", "-reported_by"),
        "topics": topics,
        "extremes": profile.strongest_and_weakest(topics),
        "chart": by_problem.verdicts_by_problem(shown.scores, answers_link(shown.evaluation, k)),
        "curve": by_model.pass_at_k_curves([(found.name, found.organisation, shown.scores)]),
    }
    return render(request, "model/page.html", context)


def _row_of(result: Result, rows: list[Row]) -> Row | None:
    return next((row for row in rows if row.result.evaluation.pk == result.evaluation.pk), None)


def _standing_for(own: list[Result], listing: Listing) -> Result:
    """The site's own run comes first, so that no upload can take over a known model's page."""
    rows = build_board(own[0].benchmark, 1, listing).rows
    best_first = [Origin.GENERATED_HERE, Origin.PUBLIC_FILE, Origin.UPLOADED]
    return min(
        own, key=lambda each: (best_first.index(each.submission.origin), not _row_of(each, rows))
    )


def _line(result: Result, listing: Listing) -> dict[str, object]:
    rows = build_board(result.benchmark, 1, listing).rows
    return {
        "result": result,
        "url": result.submission.get_absolute_url() + kept_query(result.benchmark, 1),
        "score": result.scores.at(1),
        "row": _row_of(result, rows),
        "ranked": len(rows),
    }


def _as_record(result: Result) -> dict[str, Any]:
    return {
        "benchmark": result.benchmark.name,
        "submission": result.submission.key,
        **asdict(result.scores.at(1)),
        **about_scores(result.benchmark, 1),
        "settings": ", ".join(result.submission.settings_used),
        "signs": in_words(result.signs),
    }
