"""The leaderboard's three tabs, which share their filters."""

from dataclasses import astuple, fields
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from evaluator.benchmarks import humaneval_x
from leaderboard.catalogue.models import ReportedScore
from leaderboard.judging.models import Evaluation
from leaderboard.library import shelf
from leaderboard.pages import parameters
from leaderboard.pages.downloads import Table, download
from leaderboard.rankings import board_charts, measure_charts
from leaderboard.rankings.board import Row, build_board
from leaderboard.rankings.filters import SIZES, Filters, in_order
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.measures import as_record, beyond
from leaderboard.rankings.reported import reported_scores
from leaderboard.rankings.results import outdated_results
from leaderboard.submissions.models import Submission

PAGE_SIZE = 50
_QUEUE_SHOWN = 5


def _common(request: HttpRequest, listing: Listing) -> dict[str, Any]:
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


def board(request: HttpRequest) -> HttpResponse:
    if request.GET.get("benchmark") == humaneval_x.FAMILY:
        return redirect("languages")
    listing = current_listing()
    benchmark = parameters.chosen_benchmark(request)
    if response := download(
        request, benchmark.name, lambda: map(_as_record, _common(request, listing)["rows"])
    ):
        return response

    def content() -> str:
        context = _common(request, listing)
        if request.GET.get("reported") and context["k"] == 1:
            context["rows"] = _among(
                context["rows"], reported_scores(benchmark, context["filters"]), request
            )
        page = Paginator(context["rows"], PAGE_SIZE).get_page(request.GET.get("page"))
        context["outdated"] = listing.remember(
            ("outdated", benchmark.key),
            lambda: outdated_results(Submission.objects.listed(), benchmark),
        )
        return render_to_string("board/table.html", {**context, "page": page}, request)

    # Drawing the table is most of the page's cost. Only its menu differs between visitors.
    own = [each.key for each in shelf.open_to(request.user).values() if each.family == "custom"]
    key = ("page", request.GET.urlencode(), benchmark.key, *own)
    table = content() if request.GET.get("reported") else listing.remember(key, content)
    queued = Evaluation.objects.filter(
        status__in=Evaluation.UNFINISHED,
        stage=0,
        is_rejudge=False,
        submission__visibility="listed",
        benchmark=(benchmark.extends or benchmark).name,
    )
    in_progress = queued.exclude(submission__owner=None).values_list(
        "submission__key", "submission__model__name"
    )
    context = {"benchmark": benchmark, "table": table, "in_progress": in_progress[:_QUEUE_SHOWN]}
    return render(request, "board/page.html", context)


def charts(request: HttpRequest) -> HttpResponse:
    listing = current_listing()
    context = _common(request, listing)
    rows, k = context["rows"], context["k"]
    context["page"] = page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    context["charts"] = listing.remember(
        ("charts", request.GET.urlencode(), context["benchmark"].key),
        lambda: {
            "intervals": board_charts.scores_with_intervals(list(page), k) if rows else None,
            "plus": board_charts.base_against_plus(rows),
            "size": board_charts.score_against_size(rows, k),
            "date": board_charts.score_against_date(rows, k),
        },
    )
    return render(request, "board/charts.html", context)


def measures(request: HttpRequest) -> HttpResponse:
    listing = current_listing()
    context = _common(request, listing)
    rows, name = context["rows"], f"{context['benchmark'].name}-measures"
    if response := download(request, name, lambda: _measures_table(request, listing, rows)):
        return response
    context["page"] = page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    context["beyond"] = beyond(listing, page)
    context["charts"] = listing.remember(
        ("measures", request.GET.urlencode(), context["benchmark"].key),
        lambda: {
            "time": measure_charts.time_against_reference(list(page)),
            "findings": measure_charts.findings_by_family(list(page)),
            "references": measure_charts.reference_shares(list(page)),
            "similarity": measure_charts.similarity(rows),
        },
    )
    return render(request, "board/measures.html", context)


def _measures_table(request: HttpRequest, listing: Listing, rows: list[Row]) -> Table:
    if request.GET.get("table") == "similarity":
        counts = measure_charts.similarity_counts(rows)
        both = enumerate(zip(counts["passed"], counts["failed"], strict=True))
        return ({"from_percent": 10 * at, "passed": own[0], "failed": own[1]} for at, own in both)
    return (
        {"model": each.row.title, "score": each.row.score.value}
        | as_record(each.row.result.measures)
        | {"drop_to_plus": each.row.drop, "drop_to_next": each.drop_to_next}
        for each in beyond(listing, rows)
    )


def reported(request: HttpRequest) -> HttpResponse:
    context = _common(request, current_listing())
    benchmark = context["benchmark"]
    claims = reported_scores(benchmark, context["filters"])
    columns = (
        "name",
        "organisation",
        "benchmark",
        "share",
        "origin",
        "caveat",
        "source_url",
        "seen_in",
    )
    records = (
        {name.replace("share", "score"): getattr(claim, name) for name in columns}
        for claim in claims
    )
    if response := download(request, f"{benchmark.name}-reported", lambda: records):
        return response
    makers = ReportedScore.objects.exclude(organisation="").values_list("organisation", flat=True)
    context |= {"ks": [], "organisations": sorted(set(makers), key=str.casefold)}
    context["page"] = Paginator(claims, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "board/reported.html", context)


def _among(
    rows: list[Row], claims: list[ReportedScore], request: HttpRequest
) -> list[Row | ReportedScore]:
    """By score where the table is, and otherwise at its end."""
    mixed: list[Row | ReportedScore] = [*rows, *(each for each in claims if each.share is not None)]
    if request.GET.get("sort", "rank") == "rank":
        mixed.sort(
            key=lambda each: -(each.score.value if isinstance(each, Row) else each.share or 0)
        )
    return mixed


def _as_record(row: Row) -> dict[str, object]:
    submission, model = row.result.submission, row.model
    return {
        "rank": row.rank,
        "best_rank": row.best_rank,
        "worst_rank": row.worst_rank,
        "model": model.name,
        "organisation": model.organisation,
        "score": row.score.value,
        "interval_low": row.score.low,
        "interval_high": row.score.high,
        "as_submitted": row.result.as_submitted
        and (row.score.value if row.as_submitted is None else row.as_submitted),
        "humaneval": row.base,
        "humaneval_plus": row.plus,
        **as_record(row.result.measures),
        "n": row.result.scores.largest_k,
        "temperature": submission.temperature,
        "parameters_b": model.parameters_b,
        "open_weights": model.open_weights,
        "release_date": model.release_date,
        "provenance": row.result.evaluation.provenance,
        "uploader": submission.owner and submission.owner.username,
        "submission": submission.key,
    }
