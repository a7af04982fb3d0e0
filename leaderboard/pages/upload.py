"""Uploading takes two steps: send the file, then confirm what was found in it."""

import json

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from leaderboard.accounts.current_user import signed_in
from leaderboard.accounts.rate_limits import LimitReached
from leaderboard.benchmarks import files, registry
from leaderboard.catalogue import fetching
from leaderboard.catalogue.entries import TEMPLATE, entries
from leaderboard.catalogue.licensing import listed_with_file
from leaderboard.forms import once
from leaderboard.middleware.errors import refusal
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.downloads import attachment
from leaderboard.pages.shared.responses import acts_on, finished, users_post
from leaderboard.quotas import allowance
from leaderboard.submissions import drafts, intake
from leaderboard.submissions.forms import DetailsForm, UploadForm
from leaderboard.submissions.models import Model, Series, Submission, Upload, Visibility

_ALREADY_SUBMITTED = (
    "Nothing was done, because this file had already been submitted. Here is its submission, "
    "which you can edit or delete."
)


@once.safe_to_repeat
def upload(request: HttpRequest) -> HttpResponse:
    """Take a file, once. Middleware has checked a POST's user, size and quota."""
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(request.user, *sent, initial={"benchmark": request.GET.get("benchmark")})
    if form.is_valid():
        file, benchmark = form.cleaned_data["file"], form.cleaned_data["benchmark"]
        stored = intake.receive(file, signed_in(request), benchmark, form.choices)
        if isinstance(stored, Submission):
            # Not a flash message: the page's script follows this redirect, and would spend it.
            return redirect(f"{stored.get_absolute_url()}?again=1")
        return redirect(stored)
    limits = settings.FILE_LIMITS
    context = {
        **_help_for(request, form["benchmark"].value() or ""),
        "form": form,
        "example": entries()[TEMPLATE].model,
        "limits": limits,
        "too_large": limits.refusal("file_bytes"),
    }
    return render(request, "upload/choose.html", context)


def _help_for(request: HttpRequest, benchmark_name: str) -> dict[str, object]:
    """Return the benchmark to offer help with. The example file answers only the usual one."""
    benchmark = registry.find(benchmark_name, request.user) or registry.DEFAULT
    first_id = next(iter(benchmark.outline), "...")
    return {
        "answered": benchmark,
        "has_example": benchmark.answered == registry.DEFAULT,
        "example_line": json.dumps({"task_id": first_id, "completion": "..."}),
    }


def download_prompts(request: HttpRequest) -> HttpResponse:
    """Send the prompts alone, byte for byte, since a stripped line break can move a score."""
    benchmark = parameters.chosen_benchmark(request)
    if not files.is_here(benchmark):
        return refusal(request, 409, f"This site has yet to download {benchmark.title}.")
    rows = [
        {
            "task_id": problem.task_id,
            "prompt": problem.shown,
            "entry_point": problem.entry_point,
        }
        for problem in benchmark.outline.values()
        if problem.shown
    ]
    if not rows:
        raise Http404
    lines = (json.dumps(row) + "\n" for row in rows)
    headers = attachment(f"{benchmark.name}-prompts", "jsonl")
    return HttpResponse(lines, "application/jsonl", headers=headers)


def download_example(request: HttpRequest) -> FileResponse:
    file = entries()[TEMPLATE].example_path.open("rb")
    return FileResponse(file, as_attachment=True, content_type="application/jsonl")


@users_post
def try_example(request: HttpRequest) -> HttpResponse:
    allowance.check_room(signed_in(request), entries()[TEMPLATE].example_path.stat().st_size)
    return redirect(fetching.try_example(signed_in(request)))


@never_cache
@login_required
def draft(request: HttpRequest, key: str) -> HttpResponse:
    stored = _own_upload(request, key)
    if submission := Submission.objects.filter(upload=stored).first():
        if request.method == "POST":
            messages.warning(request, _ALREADY_SUBMITTED)
        return redirect(submission)
    if stored.state not in stored.CLOSED and not registry.find(stored.benchmark_id, request.user):
        return _unusable(request, stored, ["You can no longer see the benchmark that it answers."])
    if _is_awaited(stored):
        return render(request, "upload/reading.html", {"upload": stored})
    if stored.state != Upload.State.READY:
        choices = [registry.find(name) for name in stored.findings.get("benchmark_choices", ())]
        if not (choices or stored.question):
            return _unusable(request, stored, stored.faults)
        return render(request, "upload/question.html", {"upload": stored, "benchmarks": choices})
    if stored.awaits_its_step:
        assert stored.submit_as
        series = get_object_or_404(Series, owner=stored.owner, name=stored.submit_as["series"])
        return redirect("series-steps", series.key)
    return _confirm(request, stored)


def _unusable(request: HttpRequest, stored: Upload, faults: list[str]) -> HttpResponse:
    context = {"upload": stored, "faults": faults, **_help_for(request, stored.benchmark_id)}
    context["another_file"] = _address_for_another(stored)
    return render(request, "upload/unusable.html", context)


def _address_for_another(stored: Upload) -> str:
    """Return the page on which to send a file in this one's place."""
    if stored.place_in_series:
        return reverse("new-series", query={"series": stored.place_in_series[0]})
    return reverse("upload", query={} if stored.is_guess else {"benchmark": stored.benchmark_id})


def _confirm(request: HttpRequest, stored: Upload) -> HttpResponse:
    benchmark = parameters.benchmark_named(request, stored.benchmark_id)

    found = {"model_name": stored.findings["model"], "temperature": stored.findings["temperature"]}
    found["prompt_style"] = stored.findings["prompt_style"]
    if original := listed_with_file(stored.sha256):
        found |= {"model_name": original.model.name, "visibility": Visibility.LINK}
    form = DetailsForm(request.POST if request.method == "POST" else None, initial=found)
    form.explain_visibility_on(benchmark.name)
    if form.is_valid():
        try:
            submission = intake.accept(stored, form.cleaned_data)
        except LimitReached as limit:
            form.add_error(None, f"{limit} The file is kept here for a day.")
        else:
            if submission is None:
                raise Http404
            return redirect(submission)
    details = {
        "upload": stored,
        "form": form,
        "original": original,
        "earlier": intake.earlier_submission(stored),
        "benchmark": benchmark,
        "known_models": Model.objects.filter(owner=None, provider_id=None).order_by("name"),
    }
    return render(request, "upload/confirm.html", details)


@never_cache
@login_required
def draft_status(request: HttpRequest, key: str) -> HttpResponse:
    stored = _own_upload(request, key)
    if not _is_awaited(stored):
        return finished()
    return render(request, "upload/reading_status.html", {"upload": stored})


@users_post
@acts_on("file", then="own-submissions")
def discard(request: HttpRequest, key: str) -> HttpResponse:
    stored = _own_upload(request, key)
    if not drafts.discard(stored):
        messages.warning(request, _ALREADY_SUBMITTED)
        return redirect(stored)
    messages.success(request, "The file was discarded.")
    return redirect("upload")


@users_post
def discard_rejected(request: HttpRequest, newest_id: int) -> HttpResponse:
    """Remove the user's rejected files, up to the newest one that their page showed."""
    refused = (Upload.State.REJECTED, Upload.State.OVER_QUOTA)
    for stored in signed_in(request).uploads.filter(state__in=refused, pk__lte=newest_id):
        drafts.discard(stored)
    messages.success(request, "The files that were not accepted are off your list.")
    return redirect("own-submissions")


@users_post
def choose_field(request: HttpRequest, key: str) -> HttpResponse:
    stored = _own_upload(request, key)
    allowance.count_attempt(signed_in(request))
    drafts.answer_question(stored, request.POST.dict())
    return redirect(stored)


def _own_upload(request: HttpRequest, key: str) -> Upload:
    kept = Upload.objects.exclude(state=Upload.State.DISCARDED).exclude(submission__is_deleted=True)
    return get_object_or_404(kept, key=key, owner=signed_in(request))


def _is_awaited(stored: Upload) -> bool:
    """Whether a worker has yet to finish with it."""
    if stored.state == Upload.State.READY and stored.submit_as and not stored.awaits_its_step:
        return not Submission.objects.filter(upload=stored).exists()
    return stored.is_pending
