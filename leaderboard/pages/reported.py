"""The leaderboard's tab of scores that others report."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.benchmark_menu import benchmark_menu
from leaderboard.pages.shared.board_downloads import about_scores
from leaderboard.pages.shared.board_view import BoardView
from leaderboard.pages.shared.downloads import download
from leaderboard.rankings.listing import current_listing


def reported(request: HttpRequest) -> HttpResponse:
    view = BoardView(request, current_listing(), only_reported=True)
    benchmark = view.benchmark
    records = (
        {
            "name": claim.name,
            "organisation": claim.organisation,
            "benchmark": claim.benchmark_id,
            "score": claim.share,
            "origin": claim.reported_by,  # The column's name since version 1.0.0.
            "caveat": claim.caveat,
            "source_url": claim.source_url,
            "seen_in": claim.seen_in,
        }
        | about_scores(benchmark, claim.k)
        for claim in view.claims
    )
    if response := download(request, f"{benchmark.name}-reported", lambda: records):
        return response
    context = {
        "view": view,
        "benchmark": benchmark,
        "k": view.k,
        "menu": benchmark_menu(request, view.listing, benchmark.name, only_reported=True),
        "page": parameters.chosen_page(request, view.claims),
    }
    return render(request, "board/reported.html", context)
