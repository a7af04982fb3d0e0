"""What an owner, or staff, can do to a submission."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from leaderboard.accounts.views import signed_in
from leaderboard.judging import stopping, tasks
from leaderboard.pages.shared import parameters
from leaderboard.submissions import managing
from leaderboard.submissions.forms import DetailsForm, details_of
from leaderboard.submissions.models import Submission


def _managed(request: HttpRequest, key: str) -> Submission:
    submission = parameters.visible_submission(request, key)
    if not submission.is_managed_by(request.user):
        raise PermissionDenied
    return submission


def edit(request: HttpRequest, key: str) -> HttpResponse:
    submission = _managed(request, key)
    posted = request.POST if request.method == "POST" else None
    form = DetailsForm(posted, initial=details_of(submission))
    if form.is_valid():
        managing.edit(submission, form.cleaned_data, signed_in(request))
        messages.success(request, "The details are saved.")
        return redirect(submission)
    return render(request, "submission/edit.html", {"submission": submission, "form": form})


@require_POST
def withdraw(request: HttpRequest, key: str) -> HttpResponse:
    submission = _managed(request, key)
    managing.withdraw(submission)
    messages.success(request, "It is off the leaderboard. Edit it to list it again, or to hide it.")
    return redirect(submission)


def delete(request: HttpRequest, key: str) -> HttpResponse:
    submission = _managed(request, key)
    if request.method != "POST":
        return render(request, "submission/delete.html", {"submission": submission})
    managing.delete(submission)
    messages.success(request, f"The submission of {submission.model.name} is deleted.")
    return redirect("own-submissions")


@require_POST
def cancel(request: HttpRequest, key: str) -> HttpResponse:
    submission = _managed(request, key)
    if not stopping.cancel(submission, signed_in(request)):
        messages.info(request, "There was nothing left to cancel.")
    return redirect(submission)


@require_POST
def retry(request: HttpRequest, key: str) -> HttpResponse:
    submission = _managed(request, key)
    if stopping.resume(submission, signed_in(request)):
        tasks.wake_workers()
    return redirect(submission)
