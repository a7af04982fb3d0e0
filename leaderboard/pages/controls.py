"""What an owner, or staff, can do to a submission."""

from django.contrib import messages
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from leaderboard import lookups
from leaderboard.accounts.current_user import signed_in
from leaderboard.benchmarks import registry
from leaderboard.forms import editing
from leaderboard.judging import stopping
from leaderboard.pages.shared import parameters
from leaderboard.pages.shared.responses import acts_on, tell_of_attempt
from leaderboard.rankings.board import build_board
from leaderboard.submissions import deleting, managing
from leaderboard.submissions.forms import form_to_edit
from leaderboard.submissions.models import Submission, Visibility


def edit(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.managed_submission(request, key)
    parameters.benchmark_named(request, submission.benchmark_id)
    if request.method == "POST":
        return _save(request, submission)
    form = form_to_edit(submission)
    seen = editing.seal_of(form)
    if "ask" in request.GET:
        form = form_to_edit(submission, visibility=Visibility.LISTED)
    return _edit_page(request, submission, form, seen)


def _edit_page(
    request: HttpRequest, submission: Submission, form: Form, seen: str, status: int = 200
) -> HttpResponse:
    earlier = managing.earlier_attempt(submission)
    context = {"submission": submission, "form": form, "seen": seen, "earlier": earlier}
    return render(request, "submission/edit.html", context, status=status)


@transaction.atomic
def _save(request: HttpRequest, opened: Submission) -> HttpResponse:
    submission = lookups.locked_submission(opened)
    form = form_to_edit(submission, request.POST)
    if refused := editing.refuse_if_stale(request, form):
        form = refused
    elif form.is_valid():
        earlier = managing.earlier_attempt(submission)
        managing.edit(submission, form.cleaned_data, signed_in(request))
        messages.success(request, "The details are saved.")
        if managing.earlier_attempt(submission) != earlier:
            tell_of_attempt(request, earlier)
        return redirect(submission)
    return _edit_page(request, submission, form, editing.seal_of(form), 409 if refused else 200)


@require_POST
@acts_on("submission", then="own-submissions")
def withdraw(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.own_or_visible_submission(request, key)
    if not submission.is_on_board_of(request.user):
        lookups.require_manager(request, submission)
    if managing.withdraw(submission, signed_in(request)):
        messages.success(request, _after_withdrawing(submission))
    else:
        messages.info(request, "Nothing was done, because it was already off the leaderboard.")
    return redirect(submission)


def _after_withdrawing(submission: Submission) -> str:
    benchmark = registry.find(submission.benchmark_id)
    rows = build_board(benchmark, 1).rows if benchmark else []
    other = next(
        (row.submission for row in rows if row.submission.row_key == submission.row_key), None
    )
    if other:
        return format_html(
            "It is withdrawn, but {} is still on the leaderboard, by another attempt. To take the "
            'model off, withdraw <a href="{}">that one</a> too.',
            other.model.name,
            other.get_absolute_url(),
        )
    return "It is off the leaderboard. Its link goes on working."


@acts_on("submission", then="own-submissions")
def delete(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.managed_submission(request, key)
    earlier = managing.earlier_attempt(submission)
    if request.method != "POST":
        may_edit = registry.find(submission.benchmark_id, request.user) is not None
        context = {"submission": submission, "earlier": earlier, "may_edit": may_edit}
        return render(request, "submission/delete.html", context)
    deleting.delete(submission, signed_in(request))
    messages.success(request, f"The submission of {submission.model_name} is deleted.")
    tell_of_attempt(request, earlier)
    return redirect("own-submissions")


@require_POST
@acts_on("submission", then="own-submissions")
def cancel(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.managed_submission(request, key)
    if not stopping.cancel(submission, signed_in(request)):
        messages.info(request, "There was nothing left to cancel.")
    return redirect(submission)


@require_POST
@acts_on("submission", then="own-submissions")
def retry(request: HttpRequest, key: str) -> HttpResponse:
    submission = lookups.managed_submission(request, key)
    parameters.benchmark_named(request, submission.benchmark_id)
    stopping.resume(submission, signed_in(request))
    return redirect(submission)
