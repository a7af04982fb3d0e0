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
from leaderboard.pages.shared.downloads import about_scores, download
from leaderboard.pages.shared.links import answers_link, kept_query
from leaderboard.pages.shared.menus import benchmark_menu, choices, ranks_at_least
from leaderboard.rankings.board import build_board
from leaderboard.rankings.charts import by_problem
from leaderboard.rankings.charts.drawing import Figure
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.measures import extremes
from leaderboard.rankings.problems import difficulties


def problems(request: HttpRequest) -> HttpResponse:
    benchmark, listing = parameters.chosen_benchmark(request), current_listing()
    hardest_first = difficulties(listing, benchmark).values()
    topic = request.GET.get("topic", "")
    shown = [difficulty for difficulty in hardest_first if topic in ("", difficulty.problem.topic)]
    records = (
        {
            "task_id": difficulty.problem.task_id,
            "function": difficulty.problem.entry_point,
            "topic": difficulty.problem.topic,
            "pass_rate": difficulty.pass_rate,
            "solvers": difficulty.solvers,
        }
        | about_scores(benchmark, 1)
        for difficulty in shown
    )
    if response := download(request, f"{benchmark.name}-problems", records):
        return response
    page = parameters.chosen_page(request, build_board(benchmark, 1, listing).rows)

    query = kept_query(benchmark, parameters.chosen_k(request))
    prefix = reverse("problem", args=["_"]).removesuffix("_")

    def link(task_id: str) -> str:
        return prefix + quote(task_id) + query

    def heat_map() -> Figure | None:
        rows = [(row.title, row.result.scores) for row in page]
        task_ids = [difficulty.problem.task_id for difficulty in reversed(shown)]
        return by_problem.heat_map(rows, task_ids, link, row_height=18)

    topics = sorted({difficulty.problem.topic for difficulty in hardest_first} - {""})

    def table() -> str:
        rows = [(difficulty, link(difficulty.problem.task_id)) for difficulty in shown]
        drawn = {"benchmark": benchmark, "problems": rows, "is_ranked": bool(page)}
        return render_to_string("problems/table.html", drawn)

    half = page.paginator.count / 2
    context = {
        "benchmark": benchmark,
        "k": parameters.chosen_k(request),
        "problems": shown,
        "table": listing.remember(("problems", benchmark.key, topic, query), table),
        "unsolved": [difficulty for difficulty in shown if not difficulty.solvers],
        "only_weak": [difficulty for difficulty in shown if difficulty.only_weak],
        "hardest": shown[0] if shown and page else None,
        "solved_by_most": len([difficulty for difficulty in shown if difficulty.solvers > half]),
        "menu": benchmark_menu(request, benchmark.name, ranks_at_least(listing, 1)),
        "topics": choices({"": "All topics"} | {name: name for name in topics}, topic),
        "topic": topic,
        "page": page,
        "chart": listing.remember(("heat map", benchmark.key, topic, page.number, query), heat_map),
    }
    return render(request, "problems/list.html", context)


def problem(request: HttpRequest, task_id: str) -> HttpResponse:
    benchmark, listing = parameters.chosen_benchmark(request), current_listing()
    found = difficulties(listing, benchmark).get(task_id)
    if found is None:
        raise Http404
    board = build_board(benchmark, 1, listing)
    tallies = {row: row.result.scores.tallies[task_id] for row in board.rows}
    records = (
        {
            "rank": row.rank,
            "model": row.title,
            "passed": tally.get("passed", 0),
            "samples": sum(tally.values()),
            "benchmark": benchmark.name,
        }
        for row, tally in tallies.items()
    )
    if response := download(request, task_id.replace("/", "-"), records):
        return response
    page, k = parameters.chosen_page(request, board.rows), parameters.chosen_k(request)
    ticked = parameters.ticked_rows(request, board)
    answers = [
        (row, answers_link(row.result.evaluation, k)(task_id), dict(sorted(tallies[row].items())))
        for row in page
    ]
    context = {
        "benchmark": benchmark,
        "benchmarks": [
            other for other in registry.judged_on(benchmark.answered) if task_id in other.outline
        ],
        "difficulty": found,
        "extremes": extremes(listing, benchmark, task_id),
        "problem": found.problem,
        "page": page,
        "answers": answers,
        "k": k,
        "ticked": ticked,
        "ticked_elsewhere": parameters.ticked_elsewhere(ticked, page),
    }
    return render(request, "problems/detail.html", context)


def diagram(request: HttpRequest, task_id: str) -> HttpResponse:
    found = get_object_or_404(Diagram, task_id=task_id, version__state=Version.State.CURRENT)
    content = bytes(found.content)
    return HttpResponse(content, content_type=image_type(content))
