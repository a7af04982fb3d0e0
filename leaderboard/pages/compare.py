"""Submissions side by side: in sum, or on one problem."""

from typing import Any

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from evaluator.benchmarks import Benchmark
from evaluator.text import counted
from leaderboard.benchmarks import registry
from leaderboard.pages.shared import columns, parameters, side_by_side
from leaderboard.pages.shared.benchmark_menu import benchmark_menu
from leaderboard.pages.shared.board_downloads import about_scores
from leaderboard.pages.shared.board_view import choices
from leaderboard.pages.shared.downloads import Table, download
from leaderboard.pages.shared.links import compare_link, kept_query
from leaderboard.pages.shared.paper_exports import paper_export
from leaderboard.rankings import causes, comparison
from leaderboard.rankings.across_benchmarks import shared_benchmarks
from leaderboard.rankings.board import Row, build_board
from leaderboard.rankings.charts import by_model, by_problem
from leaderboard.rankings.comparison import MAX_COMPARED, Comparison
from leaderboard.rankings.headline import best_of_families
from leaderboard.rankings.labels import labels_for
from leaderboard.rankings.listing import Listing, current_listing
from leaderboard.rankings.measures import is_being_timed
from leaderboard.rankings.results import Result, results_of
from leaderboard.rankings.signs import in_words
from leaderboard.submissions.models import Submission, Visibility

# More than this are not even looked up.
_MOST_NAMED = 200


def compare(request: HttpRequest) -> HttpResponse:
    listing, k = current_listing(), parameters.chosen_k(request)
    benchmark, results, notes = _chosen(request, listing)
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
        if response := download(request, "comparison", lambda: table(compared, benchmark)):
            return response
        if response := paper_export(
            request, "comparison", benchmark, lambda: compared.against_the_best
        ):
            return response
    context |= _picker(request, listing, benchmark, results, compared)
    if compared is None:
        return render(request, "compare/choose.html", context | _ideas(listing, benchmark, k))
    submissions = [each.submission for each in results]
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


def _chosen(request: HttpRequest, listing: Listing) -> tuple[Benchmark, list[Result], list[str]]:
    """The benchmark, the results to compare, and a note on each kind that was left out."""
    keys = [key for key in dict.fromkeys(request.GET.getlist("s")) if key]
    named = Submission.objects.open_to(request.user).filter(key__in=keys[:_MOST_NAMED])
    answered = named.values_list("benchmark", flat=True).first()
    benchmark = parameters.chosen_benchmark(request, answered or registry.DEFAULT.name)
    found = {result.submission.key: result for result in listing.results(benchmark)}
    if not found.keys() >= set(keys):
        found |= {result.submission.key: result for result in results_of(named, benchmark)}
    results, notes = [found[key] for key in keys if key in found], []
    if missing := len(keys) - len(results):
        were = "was left out: it is" if missing == 1 else "were left out: they are"
        notes.append(
            f"{counted(missing, 'model')} {were} private, deleted or not scored on "
            f"{benchmark.title}."
        )
    if len(results) > MAX_COMPARED:
        notes.append(
            f"You chose {len(results)}, and at most {MAX_COMPARED} can be compared at once, so "
            f"these are the first {MAX_COMPARED}."
        )
    return benchmark, results[:MAX_COMPARED], notes


def _picker(
    request: HttpRequest,
    listing: Listing,
    benchmark: Benchmark,
    chosen: list[Result],
    compared: Comparison | None,
) -> dict[str, Any]:
    def options_of(results: list[Result]) -> list[tuple[str, str]]:
        keys = (each.submission.key for each in results)
        return sorted(zip(keys, labels_for(results), strict=True), key=lambda o: o[1].casefold())

    keys = [result.submission.key for result in chosen]
    listed = listing.results(benchmark)
    own = Submission.objects.filter(~Q(visibility=Visibility.LISTED), owner=request.user.pk or 0)
    if unlisted := results_of(own, benchmark) if request.user.is_authenticated else []:
        options = options_of(listed + unlisted)
    else:
        options = listing.remember(("options", benchmark.key), lambda: options_of(listed))
    k = compared.k if compared else parameters.chosen_k(request)
    ks = parameters.k_choices(benchmark, compared.largest_k if compared else 1, k)
    return {
        "menu": benchmark_menu(request, listing, benchmark.name, fewest_ranked=2),
        "k_choices": choices({str(each): f"pass@{each}" for each in ks}, str(k)),
        "chosen": [
            {"key": key, "label": label, "others": [other for other in keys if other != key]}
            for key, label in zip(keys, labels_for(chosen), strict=True)
        ],
        "options": [option for option in options if option[0] not in keys],
        "empty_slots": range(max(2 - len(keys), len(keys) < MAX_COMPARED)),
    }


def _summary(
    request: HttpRequest, listing: Listing, compared: Comparison, problem_url: str
) -> dict[str, Any]:
    contenders = compared.best_first
    query = kept_query(contenders[0].result.benchmark, compared.k)
    known = registry.open_to(request.user).values()
    shared = shared_benchmarks(listing, [each.result for each in contenders], known, compared.k)
    models = [each.result.submission.model for each in contenders]
    measures = columns.of_measures([each.result for each in contenders])
    return {
        "measure_columns": [column for column, _ in measures],
        "being_timed": [each.label for each in contenders if is_being_timed(each.result)],
        "shared": shared,
        "causes": causes.side_by_side([each.result for each in contenders], compared.task_ids),
        "cause_columns": [each.label for each in contenders],
        "rows": [
            {
                "contender": each,
                "submission": each.result.submission,
                "url": each.result.submission.get_absolute_url() + query,
                "score": each.scores.at(compared.k),
                "elsewhere": [(other, other.scores[place]) for other in shared],
                "measures": [(column, texts[place]) for column, texts in measures],
            }
            for place, each in enumerate(contenders)
        ],
        "priced_on": sorted({model.priced_on for model in models if model.priced_on}),
        "has_prices": any(model.output_price is not None for model in models),
        "has_costs": any(each.result.cost is not None for each in contenders),
        "curves": by_model.pass_at_k_curves(
            [
                (each.label, model.organisation, each.scores)
                for each, model in zip(contenders, models, strict=True)
            ]
        ),
        "chart": compared.differing
        and by_problem.comparison_heat_map(
            compared, lambda task_id: problem_url + urlencode({"problem": task_id})
        ),
    }


def _best_example(compared: Comparison) -> str:
    """A problem that some solve and some fail, and if possible one that the leader alone solves."""
    alone = (
        task for each in compared.specialities for task in each.solved_alone + each.failed_alone
    )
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
                compare_link([row.result.submission for row in group], benchmark, k),
            )
            for group in groups
            if len(group) > 1
        ]
    }


def _suggestions(rows: list[Row]) -> list[tuple[Row, Row]]:
    """The leader against the runner-up, the best open model, and other organisations' best."""
    best_by_maker = {row.model.organisation: row for row in reversed(rows)}
    rivals = rows[1:2] + [row for row in rows if row.model.open_weights][:1]
    rivals += sorted(best_by_maker.values(), key=lambda row: row.rank)[1:4]
    distinct = {row.result.submission.pk: row for row in rivals if row is not rows[0]}
    return [(rows[0], rival) for rival in list(distinct.values())[:4]]


def _problems_table(compared: Comparison, benchmark: Benchmark) -> Table:
    return (
        {"task_id": task_id, "model": each.label, "k": compared.k, "pass_at_k": score}
        | about_scores(benchmark, compared.k)
        | {"signs": in_words(each.result.signs)}
        for each in compared.contenders
        for task_id, score in each.scores.per_problem(compared.k).items()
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
