"""What the leaderboard's tabs have in common: the benchmark, k, the filters and the rows."""

from dataclasses import astuple, fields
from typing import Any

from django.http import HttpRequest

from leaderboard.pages.shared import parameters
from leaderboard.rankings.board import build_board
from leaderboard.rankings.filters import SIZES, Filters, in_order
from leaderboard.rankings.listing import Listing


def tab_context(request: HttpRequest, listing: Listing) -> dict[str, Any]:
    benchmark, k = parameters.chosen_benchmark(request), parameters.chosen_k(request)
    filters = Filters(*(request.GET.get(each.name, "").strip() for each in fields(Filters)))
    table = build_board(benchmark, k, listing)
    return {
        "benchmark": benchmark,
        "k": k,
        "ks": parameters.k_choices(benchmark, table.largest_k, k),
        "board": table,
        "filters": filters,
        "is_filtered": any(astuple(filters)),
        "sizes": [(key, size[0]) for key, size in SIZES.items()],
        "organisations": sorted(
            {row.model.organisation for row in table.rows} - {""}, key=str.casefold
        ),
        "rows": in_order(filters.narrow(table.rows), request.GET.get("sort", "")),
    }
