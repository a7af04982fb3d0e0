"""The list of benchmarks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluator.benchmarks import Benchmark
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import StoredBenchmark
from leaderboard.judging import heartbeats
from leaderboard.rankings.board import build_board
from leaderboard.rankings.listing import Listing, current_listing


def overview(request: HttpRequest) -> HttpResponse:
    known, listing = registry.open_to(request.user), current_listing()
    lacking = heartbeats.lacking_everywhere()
    rows = [
        _card(benchmark, listing) | {"remedy": lacking.get(benchmark.name)}
        for benchmark in known.values()
        if not benchmark.is_teams_own and _heads_its_family(benchmark)
    ]
    own = []
    of_teams = StoredBenchmark.objects.open_to(request.user).exclude(owner=None)
    for stored in of_teams.select_related("owner").order_by("title"):
        is_manager = stored.is_managed_by(request.user)
        if stored.name in known or is_manager:
            own.append((stored, known.get(stored.name), is_manager))
    return render(request, "benchmarks/overview.html", {"rows": rows, "own": own})


def _heads_its_family(benchmark: Benchmark) -> bool:
    return (registry.tracks_of(benchmark) or [benchmark])[0].name == benchmark.name


def _card(benchmark: Benchmark, listing: Listing) -> dict[str, object]:
    tracks = registry.tracks_of(benchmark)
    ranked: set[object] = set()
    reported: set[str] = set()
    for track in tracks or [benchmark]:
        ranked |= {row.submission.row_key for row in build_board(track, 1, listing).rows}
        reported |= {claim.name for claim in listing.claims(track)}
    return {
        "benchmark": benchmark,
        "address": benchmark.family if registry.spans_languages(benchmark) else benchmark.name,
        "tracks": len(tracks),
        "ranked": len(ranked),
        "reported": len(reported),
    }
