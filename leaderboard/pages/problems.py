"""All the problems by difficulty, and one problem with every model's answers."""

from urllib.parse import quote

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.urls import reverse

from evaluator.benchmarks.diagram_shapes import image_type
from leaderboard.benchmarks import registry
from leaderboard.benchmarks.models import Diagram, Version
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.benchmark_menu import benchmark_menu
from leaderboard.pages.shared.board_downloads import about_scores
from leaderboard.pages.shared.board_view import choices
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import answers_link, kept_query
from leaderboard.rankings.board import build_board
from leaderboard.rankings.charts import by_problem
from leaderboard.rankings.charts.drawing import Figure
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.measures import extremes
from leaderboard.rankings.problems import difficulties


def problems(request: HttpRequest) -> HttpResponse:
    benchmark, listing = parameters.chosen_benchmark(request), current_listing()
    hardest_first = difficulties(listing, benchmark)
    topic = request.GET.get("topic", "")
    shown = [each for each in hardest_first if topic in ("", each.topic)]
    records = (
        {
            "task_id": each.problem.task_id,
            "function": each.problem.entry_point,
            "topic": each.topic,
            "pass_rate": each.pass_rate,
            "solvers": each.solvers,
        }
        | about_scores(benchmark, 1)
        for each in shown
    )
    if response := download(request, f"{benchmark.name}-problems", lambda: records):
        return response
    page = parameters.chosen_page(request, build_board(benchmark, 1, listing).rows)

    query = kept_query(benchmark, parameters.chosen_k(request))
    prefix = reverse("problem", args=["_"]).removesuffix("_")

    def link(task_id: str) -> str:
        return prefix + quote(task_id) + query

    def heat_map() -> Figure | None:
        rows = [(row.title, row.result.scores) for row in page]
        task_ids = [each.problem.task_id for each in reversed(shown)]
        return by_problem.heat_map(rows, task_ids, link, row_height=18) if rows and shown else None

    topics = sorted({each.topic for each in hardest_first} - {""})

    def table() -> str:
        rows = [(each, link(each.problem.task_id)) for each in shown]
        drawn = {"benchmark": benchmark, "problems": rows, "is_ranked": bool(page)}
        return render_to_string("problems/table.html", drawn)

    context = {
        "benchmark": benchmark,
        "k": parameters.chosen_k(request),
        "problems": shown,
        "table": listing.remember(("problems", benchmark.key, topic, query), table),
        "unsolved": [each for each in shown if not each.solvers],
        "only_weak": [each for each in shown if each.only_weak],
        "hardest": shown[0] if shown and page else None,
        "solved_by_most": sum(2 * each.solvers > page.paginator.count for each in shown),
        "menu": benchmark_menu(request, listing, benchmark.name, fewest_ranked=1),
        "topics": choices({"": "All topics"} | {name: name for name in topics}, topic),
        "topic": topic,
        "page": page,
        "chart": listing.remember(("heat map", benchmark.key, topic, page.number, query), heat_map),
    }
    return render(request, "problems/list.html", context)


def problem(request: HttpRequest, task_id: str) -> HttpResponse:
    benchmark, listing = parameters.chosen_benchmark(request), current_listing()
    found = next(
        (e for e in difficulties(listing, benchmark) if e.problem.task_id == task_id), None
    )
    if found is None:
        raise Http404
    rows = build_board(benchmark, 1, listing).rows
    tallies = [row.result.scores.tallies[task_id] for row in rows]
    records = (
        {
            "rank": row.rank,
            "model": row.title,
            "passed": tally.get("passed", 0),
            "samples": sum(tally.values()),
            "benchmark": benchmark.name,
        }
        for row, tally in zip(rows, tallies, strict=True)
    )
    if response := download(request, task_id.replace("/", "-"), lambda: records):
        return response
    page, k = parameters.chosen_page(request, rows), parameters.chosen_k(request)
    ticked = request.GET.getlist("s")
    here = {row.result.submission.key for row in page}
    answers = [
        {
            "row": row,
            "is_ticked": row.result.submission.key in ticked,
            "url": answers_link(row.result.evaluation, k)(task_id),
            "tally": sorted(row.result.scores.tallies[task_id].items()),
            "samples": sum(row.result.scores.tallies[task_id].values()),
        }
        for row in page
    ]
    context = {
        "benchmark": benchmark,
        "benchmarks": registry.judged_on(benchmark.extends or benchmark),
        "difficulty": found,
        "extremes": extremes(listing, benchmark, task_id),
        "problem": found.problem,
        "page": page,
        "answers": answers,
        "k": k,
        "ticked_elsewhere": [
            row for row in rows if row.result.submission.key in set(ticked) - here
        ],
    }
    return render(request, "problems/detail.html", context)


def diagram(request: HttpRequest, task_id: str) -> HttpResponse:
    found = get_object_or_404(Diagram, task_id=task_id, version__state=Version.State.CURRENT)
    content = bytes(found.content)
    return HttpResponse(content, content_type=image_type(content))
