"""One sample: its verdict, its code, and the tests that it faced."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.benchmarks import registry
from leaderboard.catalogue.failures import failure_of
from leaderboard.catalogue.licensing import may_show_code
from leaderboard.judging.models import Mode
from leaderboard.measures import reporting
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.links import answers_link
from leaderboard.rankings.answers import analysis_of, find_answer
from leaderboard.rankings.results import published, result_of


def answers(request: HttpRequest, key: str, task_id: str) -> HttpResponse:
    submission = lookups.submission(request, key)
    benchmark = parameters.chosen_benchmark(request, submission.benchmark_id)
    result = result_of(submission, benchmark)
    if result is None or task_id not in result.scores.tallies:
        raise Http404
    shown = parameters.in_chosen_mode(request, result) or result
    answer = find_answer(
        shown.evaluation,
        task_id,
        parameters.whole_number(request, "sample"),
        request.GET.get("verdict", ""),
        request.GET.get("cause", ""),
    )
    if answer is None and not shown.evaluation.from_snapshot:
        raise Http404
    task_ids = list(result.scores.tallies)
    place = task_ids.index(task_id)
    link = answers_link(shown.evaluation, parameters.chosen_k(request))
    passed = answer is not None and answer.verdict.kind == "passed"
    form = reporting.ReportForm(request.POST if request.method == "POST" else None, passed=passed)
    if form.is_bound and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    if answer and form.is_valid():
        reporter = signed_in(request)
        if reporting.make(shown.evaluation, answer.sample, answer.number, reporter, form):
            messages.success(request, "Reported. Staff will decide.")
        else:
            messages.success(request, "Staff have already decided on your report.")
        return redirect(request.get_full_path())
    shows_code = may_show_code(submission, request.user)
    context = {
        "form": form,
        "reports": answer and reporting.upheld(sample=answer.sample, benchmark=benchmark.name),
        "analysis": answer and shows_code and analysis_of(answer, benchmark.outline[task_id]),
        "submission": submission,
        "benchmark": benchmark,
        "problem": benchmark.outline[task_id],
        "benchmarks": [
            other
            for other in registry.judged_on(benchmark.answered)
            if task_id in other.outline
            and published(other).filter(submission=submission, mode=Mode.CLEANED).exists()
        ],
        "result": result,
        "shown": shown,
        "answer": answer,
        "snapshot_failure": failure_of(shown.evaluation, task_id),
        "tally": shown.scores.tallies[task_id],
        "shows_code": shows_code,
        "previous": link(task_ids[place - 1]) if place else None,
        "next": link(task_ids[place + 1]) if place + 1 < len(task_ids) else None,
    }
    return render(request, "submission/answer.html", context)
