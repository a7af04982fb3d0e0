"""Submissions side by side: in sum, or on one problem."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.text import get_text_list

from evaluator.benchmarks import Benchmark
from evaluator.text import counted
from leaderboard.benchmarks import registry
from leaderboard.pages.shared import columns, parameters, side_by_side
from leaderboard.pages.shared.downloads import Table, about_scores, download, paper_export
from leaderboard.pages.shared.links import compare_link, kept_query
from leaderboard.pages.shared.menus import benchmark_menu, k_menu, ranks_at_least
from leaderboard.rankings import causes, comparison
from leaderboard.rankings.across_benchmarks import pooled_evidence, same_model_on, shared_benchmarks
from leaderboard.rankings.board import Row, build_board
from leaderboard.rankings.charts import by_problem, curves
from leaderboard.rankings.comparison import MAX_COMPARED, Comparison
from leaderboard.rankings.headline import best_of_families
from leaderboard.rankings.labels import labels_for
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.results import Result, results_of
from leaderboard.rankings.signs import sign_labels
from leaderboard.submissions.models import Submission, Visibility

# More than this are not even looked up.
_MOST_NAMED = 200


def compare(request: HttpRequest) -> HttpResponse:
    listing, k = current_listing(), parameters.chosen_k(request)
    benchmark, results, lacking, notes = _chosen(request, listing)
    compared = comparison.compare(results, k) if len(results) > 1 else None
    if len(results) > 1 and compared is None:
        notes.append("These submissions have no problem in common.")
    if compared and compared.k < k:
        notes.append(f"Not all have enough samples for pass@{k}, so this is pass@{compared.k}.")
    task_id = request.GET.get("problem", "")
    context: dict[str, Any] = {
        "benchmark": benchmark,
        "k": compared.k if compared else k,
        "notes": notes,
        "comparison": compared,
        "task_id": task_id,
    }
    if compared and not task_id:
        table = _pairs_table if request.GET.get("table") == "pairs" else _problems_table
        if response := download(request, "comparison", table(compared, benchmark)):
            return response
        if response := paper_export(request, "comparison", benchmark, compared.against_the_best):
            return response
    ks = parameters.k_choices(benchmark, compared.largest_k if compared else 1, context["k"])
    context |= _picker(request, listing, benchmark, results, lacking) | {
        "k_choices": k_menu(ks, context["k"])
    }
    if compared is None:
        return render(request, "compare/choose.html", context | _ideas(listing, benchmark, k))
    submissions = [result.submission for result in results]
    context["problem_url"] = f"{compare_link(submissions, benchmark, compared.k)}&"
    if task_id:
        if task_id not in compared.task_ids:
            raise Http404
        context |= _answers(request, compared, benchmark, task_id)
        return render(request, "compare/answers.html", context)
    context |= _summary(request, listing, compared, context["problem_url"])
    if example := _best_example(compared):
        context |= _answers(request, compared, benchmark, example)
    return render(request, "compare/summary.html", context)


def _chosen(
    request: HttpRequest, listing: Listing
) -> tuple[Benchmark, list[Result], list[Submission], list[str]]:
    """Return the benchmark, the results to compare, the submissions that have none, and notes.

    A submission to another benchmark stands for its model's on this one.
    """
    keys = [key for key in dict.fromkeys(request.GET.getlist("s")) if key]
    named = Submission.objects.open_to(request.user).filter(key__in=keys[:_MOST_NAMED])
    answered = named.values_list("benchmark", flat=True).first()
    benchmark = parameters.chosen_benchmark(request, answered or registry.DEFAULT.name)
    found = {result.submission.key: result for result in listing.results(benchmark)}
    lacking, notes = [], []
    if not found.keys() >= set(keys):
        found |= {result.submission.key: result for result in results_of(named, benchmark)}
        for submission in named.exclude(key__in=found.keys() & keys).select_related(
            "model", "owner"
        ):
            if same_model := same_model_on(listing, submission, benchmark):
                found[submission.key] = same_model
            else:
                lacking.append(submission)
    results = list({found[key].submission.pk: found[key] for key in keys if key in found}.values())
    if lacking:
        names = get_text_list([submission.title for submission in lacking[:MAX_COMPARED]], "and")
        notes.append(f"Left out for now, with no score on {benchmark.title}: {names}.")
    if missing := len([key for key in keys if key not in found]) - len(lacking):
        were = "was left out: it is" if missing == 1 else "were left out: they are"
        notes.append(f"{counted(missing, 'model')} {were} private or deleted.")
    if len(results) > MAX_COMPARED:
        notes.append(
            f"You chose {len(results)}, and at most {MAX_COMPARED} can be compared at once, so "
            f"these are the first {MAX_COMPARED}."
        )
    return benchmark, results[:MAX_COMPARED], lacking[:MAX_COMPARED], notes


def _picker(
    request: HttpRequest,
    listing: Listing,
    benchmark: Benchmark,
    chosen: list[Result],
    lacking: list[Submission],
) -> dict[str, Any]:
    listed = listing.results(benchmark)
    own = Submission.objects.filter(owner=request.user.pk).exclude(visibility=Visibility.LISTED)
    unlisted = results_of(own, benchmark) if request.user.is_authenticated else []
    if unlisted:
        options = _options(listed + unlisted)
    else:
        options = listing.remember(("options", benchmark.key), lambda: _options(listed))
    keys = [result.submission.key for result in chosen]
    slots = min(max(2, len(keys) + 1), MAX_COMPARED)
    submissions = [*(result.submission for result in chosen), *lacking]

    def can_compare_on(other: Benchmark) -> bool:
        scored = [own for own in submissions if same_model_on(listing, own, other)]
        return len(scored) >= 2 or (
            len(submissions) == len(scored) and ranks_at_least(listing, 2)(other)
        )

    return {
        "menu": benchmark_menu(request, benchmark.name, can_compare_on),
        "lacking": lacking,
        "chosen": [
            {"key": key, "label": label, "others": [other for other in keys if other != key]}
            for key, label in zip(keys, labels_for(chosen), strict=True)
        ],
        "options": [option for option in options if option[0] not in keys],
        "empty_slots": range(slots - len(keys)),
    }


def _options(results: list[Result]) -> list[tuple[str, str]]:
    keys = (result.submission.key for result in results)
    return sorted(zip(keys, labels_for(results), strict=True), key=lambda pair: pair[1].casefold())


def _summary(
    request: HttpRequest, listing: Listing, compared: Comparison, problem_url: str
) -> dict[str, Any]:
    contenders, k = compared.best_first, compared.k
    results = [contender.result for contender in contenders]
    rows, benchmark = list(map(Row, results)), results[0].benchmark
    shared = shared_benchmarks(listing, results, registry.open_to(request.user).values(), k)
    pooled = pooled_evidence(listing, results, k)
    offered = columns.with_values(benchmark, rows)
    measures = [column for column in offered if column.name in columns.OF_MEASURES]
    costs = [column for column in offered if column.name in columns.OF_COSTS]
    lines = [
        (contender.label, contender.result.submission.model.organisation, contender.scores)
        for contender in contenders
    ]
    return {
        "measure_columns": measures,
        "cost_columns": costs,
        "being_timed": [
            contender.label for contender in contenders if contender.result.is_being_timed
        ],
        "shared": shared,
        "pooled": pooled and pooled.rows[0],
        "pooled_verdict": pooled and comparison.pooled_verdict(pooled),
        "causes": causes.side_by_side(results, compared.task_ids),
        "cause_columns": [contender.label for contender in contenders],
        "rows": [
            {
                "contender": contender,
                "submission": row.submission,
                "url": row.submission.get_absolute_url() + kept_query(benchmark, k),
                "score": contender.scores.at(k),
                "elsewhere": [(other, other.scores[place]) for other in shared],
                "costs": [(column, column.text(row)) for column in costs],
                "measures": [(column, column.text(row)) for column in measures],
            }
            for place, (contender, row) in enumerate(zip(contenders, rows, strict=True))
        ],
        "priced_on": sorted({row.model.priced_on for row in rows if row.model.priced_on}),
        "has_prices": any(row.model.output_price is not None for row in rows),
        "curves": curves.scores_by_k(lines),
        "chart": by_problem.heat_map(
            [(contender.label, contender.scores) for contender in compared.contenders],
            compared.differing,
            lambda task_id: problem_url + urlencode({"problem": task_id}),
        ),
    }


def _best_example(compared: Comparison) -> str:
    """Return a problem that separates them, and if possible one that the leader alone solves."""
    alone = (task_id for _, solved, failed in compared.specialities for task_id in solved + failed)
    return next(alone, next(iter(compared.differing), ""))


def _answers(
    request: HttpRequest, compared: Comparison, benchmark: Benchmark, task_id: str
) -> dict[str, Any]:
    shown = side_by_side.answers_to(request, compared, task_id)
    return {
        "problem": benchmark.outline[task_id],
        "answers": shown,
        "difference": side_by_side.difference_among(shown),
    }


def _ideas(listing: Listing, benchmark: Benchmark, k: int) -> dict[str, Any]:
    rows = build_board(benchmark, 1, listing).rows
    groups = [list(best_of_families(rows).values()), *map(list, _suggestions(rows))]
    return {
        "ideas": [
            (
                " against ".join(row.title for row in group),
                compare_link([row.submission for row in group], benchmark, k),
            )
            for group in groups
            if len(group) > 1
        ]
    }


def _suggestions(rows: list[Row]) -> list[tuple[Row, Row]]:
    """Pair the leader with the runner-up, the best open model, and other makers' best."""
    best_by_maker = {row.model.organisation: row for row in reversed(rows)}
    rivals = rows[1:2] + [row for row in rows if row.model.open_weights][:1]
    rivals += sorted(best_by_maker.values(), key=lambda row: row.rank)[1:4]
    distinct = {row.submission.pk: row for row in rivals if row is not rows[0]}
    return [(rows[0], rival) for rival in list(distinct.values())[:4]]


def _problems_table(compared: Comparison, benchmark: Benchmark) -> Table:
    return (
        {"task_id": task_id, "model": contender.label, "k": compared.k, "pass_at_k": score}
        | about_scores(benchmark, compared.k)
        | {"signs": sign_labels(contender.result.signs)}
        for contender in compared.contenders
        for task_id, score in contender.scores.per_problem(compared.k).items()
    )


def _pairs_table(compared: Comparison, benchmark: Benchmark) -> Table:
    return (
        {
            "first": pair.first.label,
            "second": pair.second.label,
            "k": compared.k,
            "difference": pair.test.difference.value,
            "interval_low": pair.test.difference.low,
            "interval_high": pair.test.difference.high,
            "p_value": pair.test.p_value,
            "method": pair.test.method,
        }
        | about_scores(benchmark, compared.k)
        | {"conclusion": pair.conclusion}
        for pair in compared.pairs
    )
