"""The leaderboard's tab of charts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.tabs import tab_context
from leaderboard.rankings.charts import by_model
from leaderboard.rankings.listing import current_listing


def charts(request: HttpRequest) -> HttpResponse:
    listing = current_listing()
    context = tab_context(request, listing)
    rows, k = context["rows"], context["k"]
    context["page"] = page = parameters.chosen_page(request, rows)
    context["charts"] = listing.remember(
        ("charts", request.GET.urlencode(), context["benchmark"].key),
        lambda: {
            "intervals": by_model.scores_with_intervals(list(page), k) if rows else None,
            "plus": by_model.base_against_plus(rows),
            "size": by_model.score_against_size(rows, k),
            "date": by_model.score_against_date(rows, k),
        },
    )
    return render(request, "board/charts.html", context)
