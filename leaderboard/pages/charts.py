"""The leaderboard's tab of charts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.benchmarks import registry
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.benchmark_menu import benchmark_menu
from leaderboard.pages.shared.board_downloads import as_records
from leaderboard.pages.shared.board_view import BoardView
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import kept_query
from leaderboard.rankings.charts import by_model, scatter
from leaderboard.rankings.listing import current_listing


def charts(request: HttpRequest) -> HttpResponse:
    view = BoardView(request, current_listing())
    benchmark, k = view.benchmark, view.k
    if response := download(request, benchmark.name, lambda: as_records(view, view.rows)):
        return response
    page, query = parameters.chosen_page(request, view.rows), kept_query(benchmark, k)
    base = benchmark.extends or benchmark
    harder = registry.companion_of(base)

    def draw() -> dict[str, object]:
        plot = scatter.ModelPlot(view.rows, k, query)
        return {
            "price": plot.against_price(),
            "cost": plot.against_cost(),
            "size": plot.against_size(),
            "date": plot.against_date(),
            "harder": harder and plot.base_against_harder(base.title, harder.title),
            "intervals": by_model.scores_with_intervals(list(page), k, query),
        }

    key = ("charts", request.GET.urlencode(), benchmark.key)
    context = {
        "view": view,
        "benchmark": benchmark,
        "k": k,
        "menu": benchmark_menu(request, view.listing, benchmark.name, fewest_ranked=2),
        "page": page,
        "charts": view.listing.remember(key, draw) if view.rows else None,
    }
    return render(request, "board/charts.html", context)
