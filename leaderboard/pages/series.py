"""A series of checkpoints: sending, reading, sharing and deleting it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import get_text_list
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evaluator.benchmarks import Benchmark
from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.benchmarks import registry
from leaderboard.forms import once, seen
from leaderboard.judging.models import Evaluation
from leaderboard.judging.progress import progress_of
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.downloads import paper_export
from leaderboard.pages.shared.links import compare_link, kept_query
from leaderboard.pages.shared.responses import acts_on, finished, tell_of_attempt
from leaderboard.quotas import allowance
from leaderboard.rankings import causes
from leaderboard.rankings.charts.curves import scores_by_step
from leaderboard.rankings.series import Training, left_out, newest_at_each_step, training_of
from leaderboard.submissions import deleting, drafts, intake, managing
from leaderboard.submissions.models import Series, Submission, Upload, Visibility
from leaderboard.submissions.naming import series_named
from leaderboard.submissions.series_form import SeriesForm, StepsForm

_NO_DETAILS = {"model_name": "", "organisation": "", "prompt_style": "", "temperature": None}
_NO_CHOICES = {"field": "", "id_field": "", "select": ""}


@once.safe_to_repeat
def new_series(request: HttpRequest) -> HttpResponse:
    """Take a series' files, each once. Middleware has checked a POST's user, size and quota."""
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
    found = lookups.series(request, key)
    if found.owner != request.user:
        raise PermissionDenied
    # With any that was refused while its owner looked, so that the form stays the same.
    waiting = [draft for draft in found.drafts().order_by("pk") if draft.awaits_its_step]
    if not waiting:
        return redirect(found)
    taken = set(found.checkpoints_open_to(request.user).values_list("step", flat=True))
    form = StepsForm(waiting, taken, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "series/steps.html", {"series": found, "form": form})
    intake.confirm_steps(found, form.cleaned_data)
    return redirect(found)


def series(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.series(request, key)
    # The state comes first: should a score land in between, the page loads again and shows it.
    context = _state(request, found)
    submissions = newest_at_each_step(found, request.user)
    answered = [
        parameters.benchmark_named(request, name)
        for name in dict.fromkeys(submission.benchmark_id for submission in submissions)
    ]
    benchmark = parameters.chosen_benchmark(request, (answered or [registry.DEFAULT])[0].name)
    training = training_of(submissions, benchmark, parameters.chosen_k(request))
    without_score = left_out(submissions, training)
    if training and training.overall:
        note = _note_on_left_out(training, without_score, context["drafts"])
        if exported := paper_export(request, found.name, benchmark, training.comparison, note):
            return exported
    context |= {
        "benchmark": benchmark,
        "benchmarks": [other for own in answered for other in registry.judged_on(own)],
        "is_benchmark_private": registry.is_private(benchmark.name),
        "is_manager": found.is_managed_by(request.user),
        "left_out": without_score,
    }
    if context["is_manager"]:
        visible = found.checkpoints_open_to(request.user)
        newest = [submission.pk for submission in submissions]
        on_their_way = found.drafts().exclude(state__in=Upload.CLOSED)
        visibilities = [
            *visible.values_list("visibility", flat=True),
            *on_their_way.values_list("submit_as__visibility", flat=True),
        ]
        context |= {
            "replaced": visible.exclude(pk__in=newest).order_by("step", "pk"),
            "private_count": visibilities.count(Visibility.PRIVATE),
            "shared_count": len(visibilities) - visibilities.count(Visibility.PRIVATE),
        }
    if found.owner == request.user:
        context["seen"] = seen.seal(_facts(found))
    if training:
        context |= _scored(training, benchmark)
    return render(request, "series/page.html", context)


def _note_on_left_out(training: Training, unscored: list[Submission], sent: list[Upload]) -> str:
    """Name the steps that an export lacks, also those of refused or unread files."""
    steps = {submission.step or 0 for submission in unscored}
    steps |= {draft.place_in_series[1] for draft in sent if draft.place_in_series}
    steps -= {point.step for point in training.checkpoints}
    if not steps:
        return ""
    named = get_text_list([f"step {step:,}" for step in sorted(steps)], "and")
    return f"Left out, for lack of a score on every problem: {named}."


def _scored(training: Training, benchmark: Benchmark) -> dict[str, Any]:
    points, k = training.checkpoints, training.k
    results = [point.result for point in points]
    changes = [point.change for point in points if point.change]
    if training.overall and training.overall not in changes:
        changes.append(training.overall)
    rows = []
    for change in changes:
        before, after = points[change.before], points[change.after]
        url = compare_link([before.submission, after.submission], benchmark, k)
        rows.append((change, before, after, url))
    return {
        "training": training,
        "k": k,
        "k_choices": parameters.k_choices(benchmark, training.largest_k, k),
        "query": kept_query(benchmark, k),
        "chart": scores_by_step(training, kept_query(benchmark, k)),
        "changes": rows,
        "n_differs": len({result.scores.samples_per_problem for result in results}) > 1,
        "causes": causes.side_by_side(results, results[0].scores.tallies),
        "cause_columns": [point.label for point in points],
    }


@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    context = _state(request, lookups.series(request, key))
    if request.GET.get("state") != context["state"]:
        return finished()
    return render(request, "series/progress.html", context)


def _state(request: HttpRequest, found: Series) -> dict[str, Any]:
    """Return what is under way. Its `state` changes when there is more to show, and ends blank."""
    own = list(found.drafts().order_by("pk")) if found.owner == request.user else []
    sent = [draft for draft in own if not (draft.awaits_its_step or drafts.is_corrected(draft))]
    being_read = [draft for draft in sent if draft.is_pending or draft.state == Upload.State.READY]
    judging: list[Evaluation] = []
    held_up: set[str] = set()
    for progress in progress_of(list(found.checkpoints_open_to(request.user))):
        held_up |= {evaluation.benchmark_id for evaluation in progress.held_up}
        judging += [evaluation for evaluation in progress.unfinished if evaluation.cleaned]
    chosen = request.GET.get("benchmark")
    being_judged = {
        evaluation.submission_id
        for evaluation in judging
        if (evaluation.benchmark_id == chosen if chosen else evaluation.is_main)
    }
    return {
        "series": found,
        "state": f"{len(being_read)}-{len(judging)}" if being_read or judging else "",
        "under_way": len(being_read) + len(being_judged),
        "being_judged": being_judged,
        "held_up": held_up,
        "benchmarks_to_come": sorted({evaluation.benchmark_title for evaluation in judging}),
        "awaiting_steps": [draft for draft in own if draft.awaits_its_step],
        "drafts": sent,
        "refused": [draft for draft in sent if draft not in being_read],
    }


def _facts(found: Series) -> dict[str, list[str]]:
    """Return its files' keys. A submission keeps its draft's, so being read is no change."""
    keys = {
        *Submission.objects.filter(series=found).values_list("key", flat=True),
        *found.drafts().values_list("key", flat=True),
    }
    return {"its checkpoints": sorted(keys)}


@require_POST
@acts_on("series", then="own-submissions")
def share(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.series(request, key)
    lookups.require_manager(request, found)
    if request.POST.get("visibility") != Visibility.LINK:
        managing.share_series(found, Visibility.PRIVATE)
        messages.success(request, "Its checkpoints are private, except any that you have listed.")
    elif change := seen.what_changed(request, _facts(found)):
        messages.warning(request, change)
    else:
        managing.share_series(found, Visibility.LINK)
        messages.success(request, "Anyone with this page’s link can now see its checkpoints.")
    return redirect(found)


@acts_on("series", then="own-submissions")
def delete(request: HttpRequest, key: str) -> HttpResponse:
    found = lookups.series(request, key)
    lookups.require_manager(request, found)
    own = Submission.objects.filter(series=found).select_related("model", "owner")
    listed = list(own.filter(visibility__in=Submission.LISTED_OR_WAITING).order_by("pk"))
    facts = _facts(found) | {"which of them are listed": [submission.key for submission in listed]}
    if change := seen.what_changed(request, facts):
        messages.warning(request, change)
    elif request.method == "POST":
        earlier = list(filter(None, map(managing.earlier_attempt, listed)))
        deleting.delete_series(found, signed_in(request))
        messages.success(request, f"The series {found.name} is deleted.")
        for attempt in earlier:
            if attempt.series_id != found.pk:
                tell_of_attempt(request, attempt)
        return redirect("own-submissions")
    context = {"series": found, "keys": facts["its checkpoints"], "seen": seen.seal(facts)}
    return render(request, "series/delete.html", context | {"listed": listed})
