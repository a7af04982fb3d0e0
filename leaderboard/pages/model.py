"""One model: every score that it has here, and those reported elsewhere."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.files import with_texts
from leaderboard.pages.shared import badges, parameters
from leaderboard.pages.shared.downloads import about_scores, download
from leaderboard.pages.shared.links import answers_link, compare_link, kept_query
from leaderboard.rankings import profile
from leaderboard.rankings.board import build_board
from leaderboard.rankings.charts import by_problem, curves
from leaderboard.rankings.languages import by_language
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.overall import overall
from leaderboard.rankings.problems import by_topic
from leaderboard.rankings.results import Result
from leaderboard.rankings.signs import sign_labels
from leaderboard.submissions.models import Model, Origin


def _results_of(slug: str, request: HttpRequest, listing: Listing) -> dict[Benchmark, list[Result]]:
    """Return a model's listed results, on each benchmark that the visitor may see."""
    results: dict[Benchmark, list[Result]] = {}
    for result in listing.by_model(request.user).get(slug, []):
        results.setdefault(result.benchmark, []).append(result)
    return results


def _to_new_address(request: HttpRequest, slug: str, listing: Listing, view: str) -> HttpResponse:
    """Follow a renaming, but only to a model that is listed, since its slug holds its name."""
    renamed = get_object_or_404(Model, former_slugs__slug=slug)
    if not _results_of(renamed.slug, request, listing):
        raise Http404
    return redirect(reverse(view, args=[renamed.slug], query=request.GET))


def badge(request: HttpRequest, slug: str) -> HttpResponse:
    listing = current_listing()
    if not (results := _results_of(slug, request, listing)):
        return _to_new_address(request, slug, listing, "model-badge")
    asked = request.GET.get("benchmark") or next(iter(results)).name
    for benchmark, own in results.items():
        if benchmark.name == asked:
            return badges.picture_of(request, _standing_for(own, listing))
    raise Http404


def model(request: HttpRequest, slug: str) -> HttpResponse:
    listing = current_listing()
    if not (results := _results_of(slug, request, listing)):
        return _to_new_address(request, slug, listing, "model")
    found = get_object_or_404(Model, slug=slug)
    first_track = registry.language_tracks()[0]
    wants_mean = request.GET.get("benchmark") == first_track.family
    asked = first_track if wants_mean else parameters.chosen_benchmark(request)
    by_name = {answered.name: answered for answered in results}
    benchmark = by_name.get(asked.name) or next(iter(results))
    named = [own for own in results[benchmark] if own.submission.key == request.GET.get("s")]
    shown = _standing_for(named or results[benchmark], listing)
    benchmark = with_texts(benchmark)
    k = parameters.chosen_k(request)
    k = k if k <= shown.scores.largest_k else 1
    every_result = [result for own in results.values() for result in own]
    topics = by_topic(shown.scores, listing, benchmark)
    if request.GET.get("table") == "topics":
        table = (asdict(topic) | about_scores(benchmark, 1) for topic in topics)
    else:
        table = (_as_record(result, k) for result in every_result)
    if response := download(request, found.name, table):
        return response

    board = build_board(benchmark, k, listing)
    row = board.row_of(shown)
    rivals = profile.nearest_rivals(row, board) if row else []
    in_all_languages = [line for line in by_language(listing) if line.mean]
    pooled = overall(listing)
    context: dict[str, Any] = {
        "model": found,
        "benchmark": benchmark,
        "k": k,
        "shown": shown,
        "score": shown.scores.at(k),
        "row": row,
        "ranked": len(board.rows),
        "results": [_line(result, listing) for result in every_result],
        "means": [line for line in in_all_languages if line.submission.model_id == found.pk],
        "wants_mean": wants_mean,
        "overall": pooled,
        "overall_row": pooled.row_like(shown),
        "rivals": [
            (rival, compare_link([shown.submission, rival.row.submission], benchmark, k))
            for rival in rivals
        ],
        "reported": found.reported_scores.order_by("benchmark", "k", "-reported_by"),
        "badge": badges.addresses_for(request, found.get_absolute_url(), benchmark),
        "topics": topics,
        "extremes": profile.strongest_and_weakest(topics),
        "chart": by_problem.verdicts_by_problem(shown.scores, answers_link(shown.evaluation, k)),
        "curve": curves.scores_by_k([(found.name, found.organisation, shown.scores)]),
    }
    return render(request, "model/page.html", context)


def _standing_for(own: list[Result], listing: Listing) -> Result:
    """Choose the result to show. The site's own comes first, so no upload takes over the page."""
    board = build_board(own[0].benchmark, 1, listing)
    best_first = [Origin.GENERATED_HERE, Origin.PUBLIC_FILE, Origin.UPLOADED]
    ranked_first = sorted(own, key=lambda result: board.row_of(result) is None)
    return min(ranked_first, key=lambda result: best_first.index(result.submission.origin))


def _line(result: Result, listing: Listing) -> dict[str, object]:
    board = build_board(result.benchmark, 1, listing)
    return {
        "result": result,
        "url": result.submission.get_absolute_url() + kept_query(result.benchmark, 1),
        "score": result.scores.at(1),
        "row": board.row_of(result),
        "ranked": len(board.rows),
    }


def _as_record(result: Result, k: int) -> dict[str, Any]:
    k = k if k <= result.scores.largest_k else 1
    return {
        "benchmark": result.benchmark.name,
        "submission": result.submission.key,
        **asdict(result.scores.at(k)),
        **about_scores(result.benchmark, k),
        "settings": ", ".join(result.submission.settings_used),
        "signs": sign_labels(result.signs),
    }
