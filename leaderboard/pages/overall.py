"""The overall ranking, with a column for each benchmark that it pools."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluator.statistics.pass_at_k import usual_ks
from leaderboard.benchmarks.registry import OVERALL_CHOICE, OVERALL_NAME
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.bands import in_bands
from leaderboard.pages.shared.downloads import about_scores, download
from leaderboard.pages.shared.links import compare_link
from leaderboard.pages.shared.menus import k_menu, ranking_menu
from leaderboard.pages.shared.responses import redirect_to_ranking
from leaderboard.rankings.board import Row
from leaderboard.rankings.fields import values_of
from leaderboard.rankings.headline import headline_of
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.overall import PooledRow, overall
from leaderboard.rankings.signs import sign_labels

_DOWNLOADED = "rank best_rank worst_rank band model organisation score interval_low interval_high"
_COMPARED_AT_MOST = 6


def ranking(request: HttpRequest) -> HttpResponse:
    if response := redirect_to_ranking(request):
        return response
    listing = current_listing()
    largest_k = overall(listing).board.largest_k
    k = parameters.shown_k(request, largest_k)
    found = overall(listing, k)
    rows = found.board.rows
    if response := download(request, OVERALL_NAME, map(_as_record, rows)):
        return response
    best = [row.submission for row in rows[:_COMPARED_AT_MOST]]
    page = parameters.chosen_page(request, rows)
    context = {
        "overall": found,
        "headline": headline_of(found.board, k),
        "k": k,
        "asked_k": parameters.chosen_k(request),
        "k_choices": k_menu({*usual_ks(largest_k), k}, k),
        "menu": ranking_menu(request, listing, OVERALL_CHOICE),
        "page": page,
        "groups": in_bands(page, found.board, found.problem_count),
        "overall_choice": OVERALL_CHOICE,
        "compare_url": len(best) > 1 and compare_link(best, found.benchmarks[0], k),
    }
    return render(request, "board/overall.html", context)


def _as_record(row: Row) -> dict[str, object]:
    assert isinstance(row, PooledRow)
    return {
        **values_of(row, _DOWNLOADED.split()),
        **{cell.result.benchmark.name: cell.score.value for cell in row.cells},
        "uploader": row.submission.uploader,
        "settings": ", ".join(row.submission.settings_used),
        "signs": sign_labels(row.signs),
        **about_scores(row.result.benchmark, row.k),
        "benchmark": OVERALL_NAME,
    }
