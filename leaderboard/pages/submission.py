"""One submission, its progress, and the list of a user's own."""

from collections import Counter
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from evaluator.benchmarks import Benchmark
from evaluator.cleanup import STEPS
from evaluator.sandbox.verdicts import SCORED_VERDICTS
from evaluator.scoring.causes import described
from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.benchmarks import registry
from leaderboard.forms import seen
from leaderboard.judging import stopping
from leaderboard.judging.progress import progress_of
from leaderboard.measures import reporting
from leaderboard.pages.shared import badges, parameters
from leaderboard.pages.shared.downloads import download
from leaderboard.pages.shared.links import answers_link
from leaderboard.pages.shared.responses import finished
from leaderboard.rankings.board import build_board
from leaderboard.rankings.causes import warnings_about
from leaderboard.rankings.charts import by_problem
from leaderboard.rankings.listing import current_listing
from leaderboard.rankings.problems import by_topic
from leaderboard.rankings.results import Result, outdated_results, result_of, results_of
from leaderboard.runs.models import Run
from leaderboard.submissions import drafts
from leaderboard.submissions.forms import facts_for_review
from leaderboard.submissions.models import Submission, Upload

_DRAFTS_SHOWN = 20


def submission(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.own_or_visible_submission(request, key)
    if registry.find(found.benchmark_id, request.user) is None:
        return render(request, "submission/outside_team.html", {"submission": found})
    answered = parameters.benchmark_named(request, found.benchmark_id)
    benchmark = parameters.chosen_benchmark(request, found.benchmark_id)
    # The state comes first: should a score land in between, the page loads again and shows it.
    context = {"submission": found, "benchmark": benchmark, **_progress(found)}
    if found.is_managed_by(request.user):
        context |= {
            "is_manager": True,
            "seen": seen.seal(facts_for_review(found)),
            "review_note": request.session.get("unsent_review_note", {}).get(found.key, ""),
            "may_cancel": stopping.cancellable(found, signed_in(request)).exists(),
            "may_resume": stopping.resumable(found, signed_in(request)).exists(),
        }
    else:
        context["may_withdraw"] = found.is_on_board_of(request.user)
    results: dict[Benchmark, Result] = {}
    context["outdated"] = []
    for tested_on in registry.judged_on(answered):
        if result := result_of(found, tested_on):
            results[tested_on] = result
        else:
            context["outdated"] += outdated_results(
                Submission.objects.filter(pk=found.pk), tested_on
            )
    if results:
        benchmark = benchmark if benchmark in results else next(iter(results))
        context |= {"benchmarks": list(results), "results": results.values()}
        context |= _scored(request, results[benchmark], benchmark)
        records = (
            {"task_id": task_id, **{kind.value: tally.get(kind, 0) for kind in SCORED_VERDICTS}}
            | {"benchmark": benchmark.name}
            for task_id, tally in context["shown"].scores.tallies.items()
        )
        if response := download(request, f"{found.model.name} {benchmark.name}", records):
            return response
    return render(request, "submission/detail.html", context)


@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    context = _progress(lookups.submission(request, key))
    if request.GET.get("state") != context["state"]:
        return finished()
    return render(request, "submission/progress.html", context)


@login_required
def own_submissions(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    own = Submission.objects.filter(owner=user).select_related("model", "upload")
    page = parameters.chosen_page(request, own.order_by("-created_at"))
    shown = Submission.objects.filter(pk__in=[submission.pk for submission in page])
    known = registry.open_to(user)
    answered = [
        known[name] for name in {submission.benchmark_id for submission in page} if name in known
    ]
    results = {
        result.submission.pk: result
        for benchmark in answered
        for result in results_of(shown, benchmark)
    }
    unsubmitted = user.uploads.filter(submission=None).exclude(state=Upload.State.DISCARDED)
    newest = unsubmitted.order_by("-pk")[:_DRAFTS_SHOWN]
    waiting = [draft for draft in newest if not drafts.is_corrected(draft)]
    in_a_series = own.open_to(user).values("series")
    context = {
        "page": page,
        "rows": [
            (submission, known.get(submission.benchmark_id), results.get(submission.pk), progress)
            for submission, progress in zip(page, progress_of(list(page)), strict=True)
        ],
        "series": user.series.filter(pk__in=in_a_series).order_by("-pk"),
        "runs": user.runs.filter(status__in=(*Run.UNFINISHED, Run.Status.PAUSED)).order_by("-pk"),
        "drafts": [draft for draft in waiting if draft.state not in Upload.CLOSED],
        "rejected": [draft for draft in waiting if draft.state in Upload.CLOSED],
    }
    return render(request, "submission/own.html", context)


def _progress(found: Submission) -> dict[str, Any]:
    [progress] = progress_of([found])
    is_screening = not found.is_screened and any(
        evaluation.published and evaluation.is_main for evaluation in progress.evaluations
    )
    parts = [str(evaluation.pk) for evaluation in progress.unfinished]
    if is_screening:
        parts.append("screening")
    return {"progress": progress, "state": "-".join(parts), "is_screening": is_screening}


def _scored(request: HttpRequest, result: Result, benchmark: Benchmark) -> dict[str, Any]:
    shown = parameters.in_chosen_mode(request, result) or result
    k, largest_k = parameters.chosen_k(request), result.scores.largest_k
    steps = result.evaluation.cleanup
    kind, cause = request.GET.get("verdict", ""), request.GET.get("cause", "")
    with_cause = shown.causes.get(cause)
    link_to_match = answers_link(shown.evaluation, k, verdict=kind, cause=cause)
    board, rates = build_board(benchmark, 1), shown.scores.per_problem()
    tallies = sorted(shown.scores.tallies.items(), key=lambda pair: rates[pair[0]])
    return {
        "benchmark": benchmark,
        "result": result,
        "shown": shown,
        "k": k,
        "warnings": warnings_about(shown),
        "cleanup": [(text, steps[step]) for step, text in STEPS.items() if step in steps],
        "ks": parameters.k_choices(benchmark, largest_k, min(k, largest_k)),
        "row": board.row_of(result),
        "ranked": len(board.rows),
        "place": board.place_of(result),
        "missing": [task for task in benchmark.outline if task not in result.scores.tallies],
        "chart": by_problem.verdicts_by_problem(shown.scores, answers_link(shown.evaluation, k)),
        "kind": kind,
        "cause": with_cause and described(cause),
        "badge": badges.addresses_for(request, result.submission.get_absolute_url(), benchmark),
        "reports": reporting.upheld(submission=result.submission)[: reporting.MOST_SHOWN],
        "topics": by_topic(shown.scores, current_listing(), benchmark),
        "problems": [
            {
                "task_id": task_id,
                "name": benchmark.outline[task_id].entry_point,
                "url": link_to_match(task_id),
                "tally": Counter(tally),
            }
            for task_id, tally in tallies
            if (not kind or kind in tally) and (not with_cause or task_id in with_cause)
        ],
    }
