"""HumanEval-X's board, with a column for each language."""

from collections import defaultdict

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from evaluator.benchmarks import Benchmark
from evaluator.languages.names import LANGUAGES
from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.downloads import about_scores, download
from leaderboard.pages.shared.links import kept_query
from leaderboard.pages.shared.menus import Choice, choices, k_menu, ranking_menu
from leaderboard.pages.shared.responses import redirect_to_ranking
from leaderboard.rankings.board import build_board
from leaderboard.rankings.languages import LanguagesRow, by_language, targets
from leaderboard.rankings.listing import Listing, current_listing


def languages(request: HttpRequest) -> HttpResponse:
    if response := redirect_to_ranking(request):
        return response
    source, listing = request.GET.get("from", ""), current_listing()
    if not (columns := targets(source)):
        raise Http404
    family = columns[0].family
    largest_k = max(build_board(column, 1, listing).largest_k for column in columns)
    reported_ks = {claim.k for column in columns for claim in listing.claims(column)}
    k = parameters.shown_k(request, largest_k, reported_ks)
    rows = by_language(listing, source, k)
    records = (_as_record(row, columns, k) for row in rows)
    if response := download(request, family, records):
        return response
    boards = {track: build_board(track, k, listing) for track in columns}
    context = {
        "title": columns[0].family_title,
        "source_language": LANGUAGES.get(source),
        "source_choices": _source_choices(listing, source),
        "columns": columns,
        "k": k,
        "asked_k": parameters.chosen_k(request),
        "query": kept_query(columns[0], k) if source or k > 1 else f"?benchmark={family}",
        "k_choices": k_menu(parameters.k_choices(columns[0], largest_k, k), k),
        "menu": ranking_menu(request, listing, family),
        "page": parameters.chosen_page(request, rows),
        "best": [(track, board.rows[0]) for track, board in boards.items() if board.rows],
        "claims": _claims_by_model(listing, columns, k),
    }
    return render(request, "board/languages.html", context)


def _source_choices(listing: Listing, current: str) -> list[Choice]:
    labels = {"": "From a description"} | {
        name: f"Translated from {language.title}"
        for name, language in LANGUAGES.items()
        if name == current or by_language(listing, name)
    }
    return choices(labels, current)


def _claims_by_model(
    listing: Listing, columns: list[Benchmark], k: int
) -> list[tuple[ReportedScore, list[ReportedScore | None]]]:
    """Return, for each model, one claim that names the source, and its claim in each column."""
    found: dict[str, dict[str, ReportedScore]] = defaultdict(dict)
    for column in columns:
        for claim in listing.claims(column):
            if claim.k == k and claim.share is not None:
                found[claim.name][column.name] = claim
    return [
        (next(iter(own.values())), [own.get(column.name) for column in columns])
        for own in found.values()
    ]


def _as_record(row: LanguagesRow, columns: list[Benchmark], k: int) -> dict[str, object]:
    return {
        "rank": row.rank,
        "model": row.submission.title,
        "mean": row.mean_value,
        **{track.language: row.by_language.get(track.language) for track in columns},
        **about_scores(columns[0], k),
        "benchmark": columns[0].family,
        "translated_from": columns[0].translates_from,
    }
