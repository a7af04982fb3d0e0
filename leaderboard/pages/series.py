"""A series of checkpoints: sending, reading, sharing and deleting it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluator.benchmarks import Benchmark
from leaderboard.accounts.views import signed_in
from leaderboard.benchmarks import registry
from leaderboard.forms import once, seen
from leaderboard.judging.progress import progress_of
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.attempts import tell_of_attempt
from leaderboard.pages.shared.links import compare_link, kept_query
from leaderboard.pages.shared.live import finished
from leaderboard.pages.shared.paper_exports import paper_export
from leaderboard.quotas import allowance
from leaderboard.rankings import causes
from leaderboard.rankings.charts.by_step import scores_by_step
from leaderboard.rankings.series import Training, find_series, newest_at_each_step, training_of
from leaderboard.submissions import intake, managing
from leaderboard.submissions.models import Series, Submission, Upload, Visibility
from leaderboard.submissions.naming import series_named
from leaderboard.submissions.series_form import SeriesForm, StepsForm

_NO_DETAILS = {"model_name": "", "organisation": "", "prompt_style": "", "temperature": None}
_NO_CHOICES = {"field": "", "id_field": "", "select": ""}


@once.safe_to_repeat
def new_series(request: HttpRequest) -> HttpResponse:
    """Middleware has checked a POST's user, size and quota. A file sent twice is kept once."""
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = SeriesForm(request.user, *sent, initial={"series": request.GET.get("series")})
    if not form.is_valid():
        return render(request, "series/new.html", {"form": form})
    owner, typed = signed_in(request), form.cleaned_data
    for _ in range(len(typed["files"]) - 1):  # Middleware has counted the first.
        allowance.count_attempt(owner)
    series = series_named(typed["series"], owner)
    for step, file in sorted(typed["files"].items()):
        details = {"series": series.name, "step": step, "visibility": typed["visibility"]}
        details["is_step_unconfirmed"] = True
        kept = intake.receive(file, owner, typed["benchmark"], _NO_CHOICES, _NO_DETAILS | details)
        if isinstance(kept, Submission):
            messages.info(request, f"{file.name} was already here, and stays as it was.")
    if form.are_steps_guessed:
        cause = "The names have no steps that count from the start of training"
        messages.warning(request, f"{cause}, so the files are only numbered in order.")
    return redirect("series-steps", series.key)


def steps(request: HttpRequest, key: str) -> HttpResponse:
    """Show the owner each new file's step, to confirm or correct before anything is judged."""
    found, visible = find_series(key, request.user)
    if found.owner != request.user:
        raise PermissionDenied
    if not (waiting := _awaiting_steps(found)):
        return redirect(found)
    taken = set(visible.values_list("step", flat=True))
    form = StepsForm(waiting, taken, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "series/steps.html", {"series": found, "form": form})
    intake.confirm_steps(found, form.cleaned_data)
    return redirect(found)


def _awaiting_steps(found: Series) -> list[Upload]:
    """With any that was refused while its owner looked, so that the form stays the same."""
    return [draft for draft in found.drafts().order_by("pk") if draft.awaits_its_step]


def series(request: HttpRequest, key: str) -> HttpResponse:
    found, visible = find_series(key, request.user)
    # The state comes first: should a score land in between, the page loads again and shows it.
    context = _state(request, found)
    submissions = newest_at_each_step(found, visible)
    answered = [
        parameters.benchmark_named(request, name)
        for name in dict.fromkeys(each.benchmark_id for each in submissions)
    ]
    benchmark = parameters.chosen_benchmark(request, (answered or [registry.DEFAULT])[0].name)
    training = training_of(submissions, benchmark, parameters.chosen_k(request))
    checkpoints = training.checkpoints if training else []
    if training and training.overall:
        exported = paper_export(request, found.name, benchmark, lambda: training.comparison)
        if exported:
            return exported
    shown = [each.result.submission for each in checkpoints]
    context |= {
        "benchmark": benchmark,
        "benchmarks": [each for own in answered for each in registry.judged_on(own)],
        "is_benchmark_private": registry.is_private(benchmark.name),
        "is_manager": found.is_managed_by(request.user),
        "left_out": [each for each in submissions if each not in shown],
    }
    if context["is_manager"]:
        on_their_way = found.drafts().exclude(state__in=Upload.CLOSED)
        visibilities = [
            *visible.values_list("visibility", flat=True),
            *on_their_way.values_list("submit_as__visibility", flat=True),
        ]
        context |= {
            "replaced": [
                each for each in visible.order_by("step", "pk") if each not in submissions
            ],
            "private_count": visibilities.count(Visibility.PRIVATE),
            "shared_count": len(visibilities) - visibilities.count(Visibility.PRIVATE),
        }
    if found.owner == request.user:
        context["seen"] = seen.seal(_facts(found))
    if training:
        context |= _scored(training, benchmark)
    return render(request, "series/page.html", context)


def _scored(training: Training, benchmark: Benchmark) -> dict[str, Any]:
    results, k = [each.result for each in training.checkpoints], training.k
    changes = [each.change for each in training.checkpoints if each.change]
    if training.overall and training.overall not in changes:
        changes.append(training.overall)
    return {
        "training": training,
        "k": k,
        "k_choices": parameters.k_choices(benchmark, training.largest_k, k),
        "query": kept_query(benchmark, k),
        "chart": scores_by_step(training, kept_query(benchmark, k)),
        "changes": [
            {
                "change": change,
                "before": (before := training.checkpoints[change.before]),
                "after": (after := training.checkpoints[change.after]),
                "url": compare_link(
                    [before.result.submission, after.result.submission], benchmark, k
                ),
            }
            for change in changes
        ],
        "n_differs": len({each.scores.samples_per_problem for each in results}) > 1,
        "causes": causes.side_by_side(results, results[0].scores.tallies),
        "cause_columns": [each.label for each in training.checkpoints],
    }


@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    context = _state(request, find_series(key, request.user)[0])
    if request.GET.get("state") != context["state"]:
        return finished()
    return render(request, "series/progress.html", context)


def _state(request: HttpRequest, found: Series) -> dict[str, Any]:
    """`state` changes whenever there is more to show, and is blank once nothing is under way."""
    drafts = list(found.drafts().order_by("pk")) if found.owner == request.user else []
    awaiting_steps = [draft for draft in drafts if draft.awaits_its_step]
    drafts = [draft for draft in drafts if not draft.awaits_its_step]
    being_read = [each for each in drafts if each.is_pending or each.state == Upload.State.READY]
    visible = Submission.objects.open_to(request.user).filter(series=found)
    unfinished = [each for one in progress_of(list(visible)) for each in one.unfinished]
    being_judged = {each.submission_id for each in unfinished if each.cleaned}
    counts = len(being_read), sum(each.cleaned for each in unfinished)
    return {
        "series": found,
        "state": "{}-{}".format(*counts) if any(counts) else "",
        "under_way": len(being_read) + len(being_judged),
        "being_judged": being_judged,
        "awaiting_steps": awaiting_steps,
        "refused": [each for each in drafts if each not in being_read],
    }


def _facts(found: Series) -> dict[str, list[str]]:
    """A submission keeps its draft's key, so being read is no change."""
    keys = {
        *Submission.objects.filter(series=found).values_list("key", flat=True),
        *found.drafts().values_list("key", flat=True),
    }
    return {"its checkpoints": sorted(keys)}


@require_POST
def share(request: HttpRequest, key: str) -> HttpResponse:
    found, _ = find_series(key, request.user)
    if not found.is_managed_by(request.user):
        raise PermissionDenied
    if request.POST.get("visibility") != Visibility.LINK:
        managing.share_series(found, Visibility.PRIVATE)
        messages.success(request, "Its checkpoints are private, except any that you have listed.")
    elif change := seen.what_changed(request, _facts(found)):
        messages.warning(request, change)
    else:
        managing.share_series(found, Visibility.LINK)
        messages.success(request, "Anyone with this page’s link can now see its checkpoints.")
    return redirect(found)


def delete(request: HttpRequest, key: str) -> HttpResponse:
    found, _ = find_series(key, request.user)
    if not found.is_managed_by(request.user):
        raise PermissionDenied
    own = Submission.objects.filter(series=found).select_related("model", "owner")
    listed = list(own.filter(visibility__in=(Visibility.LISTED, Visibility.REVIEW)).order_by("pk"))
    facts = _facts(found) | {"which of them are listed": [each.key for each in listed]}
    if request.method == "POST" and not (change := seen.what_changed(request, facts)):
        earlier = list(filter(None, map(managing.earlier_attempt, listed)))
        managing.delete_series(found)
        messages.success(request, f"The series {found.name} is deleted.")
        for attempt in earlier:
            if attempt.series_id != found.pk:
                tell_of_attempt(request, attempt)
        return redirect("own-submissions")
    if request.method == "POST":
        messages.warning(request, change)
    context = {"series": found, "keys": facts["its checkpoints"], "seen": seen.seal(facts)}
    return render(request, "series/delete.html", context | {"listed": listed})
