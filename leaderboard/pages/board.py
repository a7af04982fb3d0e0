from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluator.benchmarks import BENCHMARKS
from leaderboard.judging.models import Evaluation
from leaderboard.pages import parameters
from leaderboard.rankings.board import build_board
from leaderboard.submissions.models import Submission

_QUEUE_SHOWN = 5


def board(request: HttpRequest) -> HttpResponse:
    benchmark, k = parameters.chosen_benchmark(request), parameters.chosen_k(request)
    table = build_board(benchmark, k)
    in_progress = Submission.objects.listed().filter(
        evaluations__benchmark=benchmark.name,
        evaluations__cleaner_version__gt=0,
        evaluations__status__in=Evaluation.UNFINISHED,
    )
    context = {
        "benchmark": benchmark,
        "benchmarks": BENCHMARKS.values(),
        "board": table,
        "k": k,
        "ks": parameters.k_choices(table.largest_k, k),
        "in_progress": in_progress.select_related("model")[:_QUEUE_SHOWN],
    }
    return render(request, "board.html", context)
