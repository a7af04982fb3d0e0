"""HumanEval-X's board, with a column for each language."""

from collections import defaultdict

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from evaluator.benchmarks import Benchmark
from evaluator.languages.names import LANGUAGES
from leaderboard.catalogue.models import ReportedScore
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.benchmark_menu import benchmark_menu
from leaderboard.pages.shared.board_downloads import about_scores
from leaderboard.pages.shared.board_view import Choice, choices
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import kept_query
from leaderboard.rankings import reported
from leaderboard.rankings.board import build_board
from leaderboard.rankings.languages import LanguagesRow, by_language, targets
from leaderboard.rankings.listing import Listing, current_listing


def languages(request: HttpRequest) -> HttpResponse:
    source, listing = request.GET.get("from", ""), current_listing()
    if not (columns := targets(source)):
        raise Http404
    family, k = columns[0].family, parameters.chosen_k(request)
    if request.GET.get("benchmark", family) != family:  # Another was chosen from the menu.
        return redirect(reverse("board") + kept_query(parameters.chosen_benchmark(request), k))
    largest_k = max(build_board(each, 1, listing).largest_k for each in columns)
    k = k if k <= largest_k or "format" in request.GET else 1
    rows = by_language(listing, source, k)
    if response := download(request, family, lambda: (_as_record(row, columns, k) for row in rows)):
        return response
    ks = parameters.k_choices(columns[0], largest_k, k)
    context = {
        "title": columns[0].family_title,
        "source_language": LANGUAGES.get(source),
        "source_choices": _source_choices(listing, source),
        "columns": columns,
        "k": k,
        "query": kept_query(columns[0], k),
        "k_choices": choices({str(each): f"pass@{each}" for each in ks}, str(k)),
        "menu": benchmark_menu(request, listing, family),
        "page": parameters.chosen_page(request, rows),
        "best": [
            (each, ranked[0]) for each in columns if (ranked := build_board(each, k, listing).rows)
        ],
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
    """One of each model's claims, which names the source, and its claim for each column."""
    found: dict[str, dict[str, ReportedScore]] = defaultdict(dict)
    for each in columns:
        for claim in reported.all_on(each, listing):
            if claim.k == k and claim.share is not None:
                found[claim.name][each.name] = claim
    return [
        (next(iter(own.values())), [own.get(each.name) for each in columns])
        for own in found.values()
    ]


def _as_record(row: LanguagesRow, columns: list[Benchmark], k: int) -> dict[str, object]:
    return {
        "rank": row.rank,
        "model": row.submission.title,
        "mean": row.mean and row.mean.value,
        **{
            each.language: cell and cell.score.value
            for each, cell in zip(columns, row.cells, strict=True)
        },
        **about_scores(columns[0], k),
        "benchmark": columns[0].family,
        "translated_from": columns[0].translates_from,
    }
